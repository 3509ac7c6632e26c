// The directives of OpenACC and OpenMP in C, C++ and Fortran, and the names of their kernels.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpsim {

/// The function of libgomp that every OpenMP kernel calls.
inline constexpr std::string_view kOpenMpEntry = "gomp_nvptx_main";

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

/// Whether gcc made the function of a directive's region, and named it like main$_omp_fn$0.
inline bool is_outlined_region(std::string_view symbol) {
  return symbol.find("$_omp_fn$") != std::string_view::npos;
}

/// How the readable name of such a kernel begins. The directive's place follows.
inline constexpr std::string_view kOpenAccKernelPrefix = "acc@";
inline constexpr std::string_view kOpenMpKernelPrefix = "omp@";

}  // namespace warpsim
