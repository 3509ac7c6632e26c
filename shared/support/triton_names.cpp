#include "shared/support/triton_names.h"

#include <charconv>

namespace warpsim {
namespace {

/// After it, each byte but a letter or a digit is an underscore and two hexadecimal digits.
constexpr std::string_view kMark = "__triton_";
constexpr size_t kEscapeBytes = 3;

}  // namespace

std::optional<TritonName> read_triton_name(std::string_view symbol) {
  const size_t mark = symbol.rfind(kMark);
  if (mark == std::string_view::npos || mark == 0 || symbol.starts_with("_Z")) {
    return std::nullopt;
  }
  TritonName name{.function = std::string(symbol.substr(0, mark))};
  for (std::string_view rest = symbol.substr(mark + kMark.size()); !rest.empty();) {
    if (rest.front() != '_') {
      name.specialization += rest.front();
      rest.remove_prefix(1);
      continue;
    }
    const std::string_view digits = rest.substr(1, kEscapeBytes - 1);
    const char* const end = digits.data() + digits.size();
    unsigned char byte = 0;
    if (rest.size() < kEscapeBytes || std::from_chars(digits.data(), end, byte, 16).ptr != end) {
      return std::nullopt;
    }
    name.specialization += static_cast<char>(byte);
    rest.remove_prefix(kEscapeBytes);
  }
  return name;
}

}  // namespace warpsim
