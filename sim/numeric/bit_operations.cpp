// Logic, shifts, bit fields and byte permutations.
#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "sim/numeric/family.h"

namespace warpsim::numeric {
namespace {

constexpr uint32_t kNotFound = 0xffffffff;

constexpr uint64_t low_ones(unsigned count) { return zero_extend(~uint64_t{0}, count); }

/// Shifts take any amount: what is shifted out is gone.
uint64_t shift_left(uint64_t value, uint32_t amount) { return amount < 64 ? value << amount : 0; }

template <typename T>
T shift_right(T value, uint32_t amount) {
  if constexpr (std::is_signed_v<T>) {
    return value >> std::min(amount, kWidth<T> - 1);
  } else {
    return amount < kWidth<T> ? value >> amount : 0;
  }
}

/// A count of bits under .clamp or .wrap.
unsigned amount_of(const Instruction& instruction, uint32_t amount) {
  return instruction.has(Flag::Clamp) ? std::min(amount, 32U) : amount % 32;
}

uint64_t join(uint32_t high, uint32_t low) { return uint64_t{high} << 32 | low; }

template <typename T>
uint64_t extract_field(T value, unsigned start, unsigned length) {
  if (length == 0) {
    return 0;
  }
  const auto field = static_cast<uint64_t>(shift_right(value, start));
  length = std::min(length, kWidth<T>);
  return std::is_signed_v<T> ? sign_extend(field, length) : zero_extend(field, length);
}

uint64_t insert_field(uint64_t field, uint64_t into, unsigned start, unsigned length) {
  const uint64_t mask = shift_left(low_ones(length), start);
  return (into & ~mask) | (shift_left(field, start) & mask);
}

/// The highest bit that is not a copy of the sign.
template <typename T>
uint32_t find_highest(const Instruction& instruction, T value) {
  const auto bits = static_cast<std::make_unsigned_t<T>>(std::cmp_less(value, 0) ? ~value : value);
  if (bits == 0) {
    return kNotFound;
  }
  const unsigned above = std::countl_zero(bits);
  return instruction.has(Flag::ShiftAmount) ? above : kWidth<T> - 1 - above;
}

/// The nth set bit from `base`, upwards or downwards. The 0th is `base` itself, if that is set.
uint32_t find_nth(uint32_t mask, uint32_t base, int32_t n) {
  if (n == std::numeric_limits<int32_t>::min()) {
    return 0;  // What a GPU gives for the one n that it cannot negate.
  }
  const int step = n < 0 ? -1 : 1;
  uint32_t left = n == 0 ? 1 : n * step;
  for (uint32_t position = base; position < 32; position += step) {
    left -= (mask >> position) & 1;
    if (left == 0) {
      return position;
    }
    if (n == 0) {
      break;
    }
  }
  return kNotFound;
}

uint64_t reverse(uint64_t bits) {
#pragma GCC unroll 6
  for (unsigned span = 1; span < 64; span *= 2) {
    const uint64_t low_spans = ~uint64_t{0} / ((uint64_t{1} << span) + 1);
    bits = (bits & low_spans) << span | ((bits >> span) & low_spans);
  }
  return bits;
}

uint32_t look_up(uint32_t a, uint32_t b, uint32_t c, uint32_t truth_table) {
  uint32_t result = 0;
  for (unsigned row = 0; row < 8; ++row) {
    if (((truth_table >> row) & 1) != 0) {
      result |= ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c);
    }
  }
  return result;
}

/// Each nibble of `selectors` picks one of eight bytes, or with its top bit that byte's sign.
uint32_t permute(uint32_t a, uint32_t b, uint32_t selectors) {
  uint32_t result = 0;
  for (unsigned k = 0; k < 4; ++k) {
    const uint32_t selector = selectors >> (4 * k);
    const int64_t byte = sign_extend(join(b, a) >> (8 * (selector & 7)), 8);
    result |= zero_extend((selector & 8) != 0 ? byte >> 7 : byte, 8) << (8 * k);
  }
  return result;
}

/// A mode of prmt is four sets of selectors, of which the third source picks one.
template <uint32_t... Selectors>
LaneFunction permute_mode() {
  return lane<uint32_t>([](uint32_t a, uint32_t b, uint32_t c) {
    return permute(a, b, std::array{Selectors...}[c % 4]);
  });
}

LaneFunction word_function(Opcode opcode) {
  using T = uint32_t;
  switch (opcode) {
    case Opcode::Lop3:
      return lane<T>([](T a, T b, T c, T truth_table) { return look_up(a, b, c, truth_table); });
    case Opcode::ShfLeft:
      return lane<T>(
          [](const Instruction& i, T a, T b, T n) { return join(b, a) << amount_of(i, n) >> 32; });
    case Opcode::ShfRight:
      return lane<T>(
          [](const Instruction& i, T a, T b, T n) { return join(b, a) >> amount_of(i, n); });
    case Opcode::Bmsk:
      return lane<T>([](const Instruction& i, T start, T length) {
        return low_ones(amount_of(i, length)) << amount_of(i, start);
      });
    case Opcode::Fns:
      return lane<T>([](T mask, T base, int32_t n) { return find_nth(mask, base, n); });
    case Opcode::Prmt:
      return lane<T>([](T a, T b, T selectors) { return permute(a, b, selectors); });
    case Opcode::PrmtForward:
      return permute_mode<0x3210, 0x4321, 0x5432, 0x6543>();
    case Opcode::PrmtBackward:
      return permute_mode<0x5670, 0x6701, 0x7012, 0x0123>();
    case Opcode::PrmtRepeat8:
      return permute_mode<0x0000, 0x1111, 0x2222, 0x3333>();
    case Opcode::PrmtRepeat16:
      return permute_mode<0x1010, 0x3232, 0x1010, 0x3232>();
    case Opcode::PrmtEdgeLeft:
      return permute_mode<0x3210, 0x3211, 0x3222, 0x3333>();
    case Opcode::PrmtEdgeRight:
      return permute_mode<0x0000, 0x1110, 0x2210, 0x3210>();
    default:
      return nullptr;
  }
}

template <typename T>
LaneFunction logic_function(Opcode opcode) {
  switch (opcode) {
    case Opcode::And:
      return lane<T>([](T a, T b) { return a & b; });
    case Opcode::Or:
      return lane<T>([](T a, T b) { return a | b; });
    case Opcode::Xor:
      return lane<T>([](T a, T b) { return a ^ b; });
    default:
      return nullptr;
  }
}

template <typename T>
LaneFunction any_width_function(Opcode opcode) {
  using Unsigned = std::make_unsigned_t<T>;
  // Against the manual, only the 32-bit forms cut a field's start and length to a byte.
  using Count = std::conditional_t<sizeof(T) == 8, uint32_t, uint8_t>;
  switch (opcode) {
    case Opcode::And:
    case Opcode::Or:
    case Opcode::Xor:
      return logic_function<Unsigned>(opcode);
    case Opcode::Not:
      return lane<T>([](T a) { return ~a; });
    case Opcode::Cnot:
      return lane<T>([](T a) { return a == 0; });
    case Opcode::Shl:
      return lane<T>([](uint64_t a, uint32_t n) { return shift_left(a, n); });
    case Opcode::Shr:
      return lane<T>([](T a, uint32_t n) { return shift_right(a, n); });
    case Opcode::Popc:
      return lane<uint32_t>([](Unsigned a) { return std::popcount(a); });
    case Opcode::Clz:
      return lane<uint32_t>([](Unsigned a) { return std::countl_zero(a); });
    case Opcode::Bfind:
      return lane<uint32_t>([](const Instruction& i, T a) { return find_highest(i, a); });
    case Opcode::Brev:
      return lane<T>([](uint64_t a) { return reverse(a) >> (64 - kWidth<T>); });
    case Opcode::Bfe:
      return lane<T>(
          [](T a, Count start, Count length) { return extract_field(a, start, length); });
    case Opcode::Bfi:
      return lane<T>(
          [](T a, T b, Count start, Count length) { return insert_field(a, b, start, length); });
    case Opcode::Szext:
      return lane<T>([](const Instruction& i, T a, uint32_t n) {
        return extract_field(a, 0, amount_of(i, n));
      });
    default:
      return word_function(opcode);
  }
}

}  // namespace

LaneFunction bit_function(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  if (instruction.type == Type::Pred) {
    return opcode == Opcode::Not ? lane<bool>([](bool a) { return !a; })
                                 : logic_function<bool>(opcode);
  }
  return for_integer_type(instruction.type,
                          [&]<typename T>(T) { return any_width_function<T>(opcode); });
}

}  // namespace warpsim::numeric
