// What is known of a kernel's parameters: their sizes from the PTX, their types from the mangled
// name, and their names from the source.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace warpsim::launch {

struct Parameter {
  /// In C++, as in "float const*". Empty where only the PTX is known.
  std::string type;
  /// Empty if it is not known.
  std::string name;
  /// As in "f32"; empty for a struct.
  std::string ptx_type;
  uint64_t bytes = 0;

  bool is_pointer() const { return type.ends_with('*'); }
  /// The type without qualifiers and one star: "float" for "float const*".
  std::string plain_type() const;
  /// As in "float const* x".
  std::string text() const;
};

struct Signature {
  std::string mangled_name;
  /// With namespaces and template arguments.
  std::string name;
  std::vector<Parameter> parameters;

  /// As in "saxpy(int, float, float const*, float*)".
  std::string text() const;
};

/// Of the kernels in `ptx`. `source` is the C++ that it was made from, or empty.
std::vector<Signature> signatures_in(const std::string& ptx, std::string_view source);

}  // namespace warpsim::launch
