// Each parser as a function of bytes, followed by the code that trusts what it returns.
#pragma once

#include <span>
#include <string_view>

namespace warpsim::fuzz {

struct Parser {
  std::string_view name;
  void (*read)(std::string_view bytes);

  /// False if the bytes were refused with an Error. Any other exception is a fault, and escapes.
  bool accepts(std::string_view bytes) const;
};

std::span<const Parser> parsers();

}  // namespace warpsim::fuzz
