// Integer arithmetic. Sums and products are formed in 64 unsigned bits, where they wrap.
#include "sim/numeric/integer.h"

#include "sim/numeric/family.h"

namespace warpsim::numeric {
namespace {

/// Division by zero gives this as its quotient and its remainder, whatever the sign.
constexpr uint64_t kAllOnes = ~uint64_t{0};

template <typename T>
using Twice = std::conditional_t<sizeof(T) == 2, uint32_t, uint64_t>;

/// Right in its low 2 * kWidth<T> bits.
template <typename T>
Uint128 product(T a, T b) {
  return static_cast<Uint128>(a) * static_cast<Uint128>(b);
}

template <typename T>
T high_product(T a, T b) {
  return static_cast<T>(product(a, b) >> kWidth<T>);
}

template <typename T>
int64_t product24(T a, T b) {
  constexpr bool kSigned = std::is_signed_v<T>;
  return static_cast<int64_t>(integer_value(a, 24, kSigned) * integer_value(b, 24, kSigned));
}

template <typename T>
T high_product24(T a, T b) {
  return static_cast<T>(product24(a, b) >> 16);
}

/// The result of an instruction that may have .sat.
template <typename T>
Int128 limit(const Instruction& instruction, Int128 value) {
  return instruction.has(Flag::Sat) ? saturate(value, kWidth<T>, std::is_signed_v<T>) : value;
}

template <typename T>
T rectify(const Instruction& instruction, T value) {
  return instruction.has(Flag::Relu) ? std::max(value, T{0}) : value;
}

/// The host traps where the most negative number is divided by -1.
template <typename T>
bool is_minus_one(T value) {
  return std::is_signed_v<T> && value == static_cast<T>(-1);
}

template <typename T>
uint64_t quotient(T a, T b) {
  if (b == 0) {
    return kAllOnes;
  }
  return is_minus_one(b) ? -static_cast<uint64_t>(a) : a / b;
}

template <typename T>
uint64_t remainder(T a, T b) {
  if (b == 0) {
    return kAllOnes;
  }
  return is_minus_one(b) ? 0 : a % b;
}

/// The dot product of `Count` pieces of `a` with as many bytes of `b`.
template <unsigned Count>
Int128 dot(const Instruction& instruction, uint32_t a, uint32_t b) {
  constexpr unsigned kPiece = 32 / Count;
  Int128 sum = 0;
  for (unsigned k = 0; k < Count; ++k) {
    sum += integer_value(a >> (k * kPiece), kPiece, isa::is_signed(instruction.type)) *
           integer_value(b >> (k * 8), 8, isa::is_signed(instruction.source_type));
  }
  return sum;
}

template <typename T>
LaneResults add_carrying(T a, T b, bool carry) {
  using Unsigned = std::make_unsigned_t<T>;
  const Uint128 sum = Uint128{static_cast<Unsigned>(a)} + static_cast<Unsigned>(b) + carry;
  return {static_cast<Unsigned>(sum), static_cast<uint64_t>(sum >> kWidth<T>)};
}

template <typename T>
LaneFunction carry_function(const Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::AddCarry:
      return lane<LaneResults>([](T a, T b, bool carry) { return add_carrying(a, b, carry); });
    case Opcode::SubCarry:
      // A GPU adds the complement, so its carry is set where nothing was borrowed. That shows where
      // a chain mixes additions and subtractions.
      if (instruction.sources.size() < 3) {
        return lane<LaneResults>([](T a, T b) { return add_carrying<T>(a, ~b, true); });
      }
      return lane<LaneResults>([](T a, T b, bool carry) { return add_carrying<T>(a, ~b, carry); });
    case Opcode::MadLoCarry:
      return lane<LaneResults>([](T a, T b, T c, bool carry) {
        return add_carrying(static_cast<T>(product(a, b)), c, carry);
      });
    case Opcode::MadHiCarry:
      return lane<LaneResults>(
          [](T a, T b, T c, bool carry) { return add_carrying(high_product(a, b), c, carry); });
    default:
      return nullptr;
  }
}

/// The instructions that also work on packed pairs.
template <typename T, unsigned Elements>
LaneFunction packed_function(Opcode opcode) {
  switch (opcode) {
    case Opcode::Add:
      return lane<T, Elements>(
          [](const Instruction& i, T a, T b) { return limit<T>(i, Int128{a} + b); });
    case Opcode::Min:
      return lane<T, Elements>(
          [](const Instruction& i, T a, T b) { return rectify(i, std::min(a, b)); });
    case Opcode::Max:
      return lane<T, Elements>(
          [](const Instruction& i, T a, T b) { return rectify(i, std::max(a, b)); });
    default:
      return nullptr;
  }
}

template <typename T>
LaneFunction scalar_function(const Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::Add:
    case Opcode::Min:
    case Opcode::Max:
      return packed_function<T, 1>(instruction.opcode);
    case Opcode::Sub:
      return lane<T>([](const Instruction& i, T a, T b) { return limit<T>(i, Int128{a} - b); });
    case Opcode::Neg:
      return lane<T>([](uint64_t a) { return -a; });
    case Opcode::Abs:
      return lane<T>([](T a) { return std::max(Int128{a}, -Int128{a}); });
    case Opcode::Sad:
      return lane<T>([](T a, T b, T c) { return Int128{std::max(a, b)} - std::min(a, b) + c; });
    case Opcode::Div:
      return lane<T>([](T a, T b) { return quotient(a, b); });
    case Opcode::Rem:
      return lane<T>([](T a, T b) { return remainder(a, b); });
    case Opcode::MulLo:
      return lane<T>([](uint64_t a, uint64_t b) { return a * b; });
    case Opcode::MulHi:
      return lane<T>([](T a, T b) { return high_product(a, b); });
    case Opcode::MulWide:
      return lane<Twice<T>>([](T a, T b) { return product(a, b); });
    case Opcode::MadLo:
      return lane<T>([](uint64_t a, uint64_t b, uint64_t c) { return a * b + c; });
    case Opcode::MadHi:
      return lane<T>([](const Instruction& i, T a, T b, T c) {
        return limit<T>(i, Int128{high_product(a, b)} + c);
      });
    case Opcode::MadWide:
      return lane<Twice<T>>([](T a, T b, uint64_t c) { return product(a, b) + c; });
    case Opcode::Mul24Lo:
      return lane<T>([](T a, T b) { return product24(a, b); });
    case Opcode::Mul24Hi:
      return lane<T>([](T a, T b) { return high_product24(a, b); });
    case Opcode::Mad24Lo:
      return lane<T>([](T a, T b, uint64_t c) { return product24(a, b) + c; });
    case Opcode::Mad24Hi:
      return lane<T>([](const Instruction& i, T a, T b, T c) {
        return limit<T>(i, Int128{high_product24(a, b)} + c);
      });
    case Opcode::Dp4a:
      return lane<T>(
          [](const Instruction& i, uint32_t a, uint32_t b, T c) { return dot<4>(i, a, b) + c; });
    case Opcode::Dp2aLo:
      return lane<T>(
          [](const Instruction& i, uint32_t a, uint32_t b, T c) { return dot<2>(i, a, b) + c; });
    case Opcode::Dp2aHi:
      return lane<T>([](const Instruction& i, uint32_t a, uint32_t b, T c) {
        return dot<2>(i, a, b >> 16) + c;
      });
    default:
      return carry_function<T>(instruction);
  }
}

}  // namespace

LaneFunction integer_function(const Instruction& instruction) {
  if (instruction.type == Type::U16x2) {
    return packed_function<uint16_t, 2>(instruction.opcode);
  }
  if (instruction.type == Type::S16x2) {
    return packed_function<int16_t, 2>(instruction.opcode);
  }
  return for_integer_type(instruction.type,
                          [&]<typename T>(T) { return scalar_function<T>(instruction); });
}

}  // namespace warpsim::numeric
