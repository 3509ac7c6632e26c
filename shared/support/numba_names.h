// Reads the symbols that Numba gives to Python functions. They look like C++'s, but have Numba's
// own types and escapes, and can be too long for the C++ demangler.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace warpsim {

struct NumbaName {
  /// Without its module: "add", or "make.add" for a function that is defined inside make().
  std::string function;
  /// As in a signature: "float32[:, ::1], int64".
  std::string parameters;
};

/// Nothing for a symbol that is not Numba's.
std::optional<NumbaName> read_numba_name(std::string_view symbol);

}  // namespace warpsim
