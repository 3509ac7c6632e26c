#include "sim/lower/shape.h"

#include <algorithm>

namespace warpsim::lower {
namespace {

isa::Type bits_type(size_t bits) {
  if (bits <= 16) {
    return bits <= 8 ? isa::Type::B8 : isa::Type::B16;
  }
  return bits <= 32 ? isa::Type::B32 : isa::Type::B64;
}

}  // namespace

std::optional<std::string> letters_for(std::string_view letters, size_t count) {
  const size_t optional = std::ranges::count(letters, '?');
  const size_t required = letters.size() - 2 * optional;
  if (count < required || count > required + optional) {
    return std::nullopt;
  }
  size_t to_keep = count - required;
  std::string result;
  for (const char letter : letters) {
    if (letter != '?') {
      result += letter;
    } else if (to_keep > 0) {
      --to_keep;
    } else {
      result.pop_back();
    }
  }
  return result;
}

isa::Type type_of(char letter, const isa::Instruction& instruction, size_t pieces) {
  switch (letter) {
    case 's':
      return instruction.source_type;
    case 'w':
      return bits_type(2 * isa::bits_of(instruction.type));
    case 'h':
      return bits_type(isa::bits_of(instruction.type) / pieces);
    case 'u':
      return isa::Type::U32;
    case 'p':
      return isa::Type::Pred;
    default:
      return instruction.type;
  }
}

}  // namespace warpsim::lower
