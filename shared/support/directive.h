// Reads a line of C, C++ or Fortran as a directive of OpenACC or OpenMP.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpsim {

enum class DirectiveModel : uint8_t { OpenAcc, OpenMp };

struct Directive {
  DirectiveModel model = DirectiveModel::OpenAcc;
  /// Those outside parentheses, in lower case: "parallel", "loop", "gang", "reduction".
  std::vector<std::string> words;

  bool has(std::string_view word) const;
  /// Whether it is a compute construct of OpenACC, or a target region of OpenMP.
  bool starts_kernel() const;
};

/// Nothing for any other line.
std::optional<Directive> read_directive(std::string_view line);

}  // namespace warpsim
