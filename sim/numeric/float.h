// What floating-point instructions share: their types, and the modifiers that act on sources and
// results.
#pragma once

#include <limits>

#include "sim/numeric/family.h"
#include "sim/numeric/format.h"

namespace warpsim::numeric {

/// What a double-precision operation gives when it has no answer and no source is a NaN.
inline constexpr uint64_t kInvalidDouble = 0xfff8'0000'0000'0000;

/// A floating-point type as a C++ type: its format, and how many numbers it packs.
template <Format F, unsigned Elements>
struct Shape {};

/// Calls `pick` with the Shape of `type`, if that is one with arithmetic.
template <typename Pick>
LaneFunction for_float_type(Type type, Pick pick) {
  // clang-format off
  switch (type) {
    case Type::F16: return pick(Shape<kHalf, 1>{});
    case Type::F16x2: return pick(Shape<kHalf, 2>{});
    case Type::BF16: return pick(Shape<kBfloat16, 1>{});
    case Type::BF16x2: return pick(Shape<kBfloat16, 2>{});
    case Type::F32: return pick(Shape<kSingle, 1>{});
    case Type::F64: return pick(Shape<kDouble, 1>{});
    default: return nullptr;
  }
  // clang-format on
}

/// Unlike std::sqrt, leaves the program's errno alone.
inline double square_root(double value) {
  return value < 0 ? std::numeric_limits<double>::quiet_NaN() : std::sqrt(value);
}

template <Format F>
inline uint64_t flushed(const Instruction& instruction, uint64_t bits) {
  return instruction.has(Flag::Ftz) ? F.flush(bits) : bits;
}

template <Format F>
inline double read(const Instruction& instruction, uint64_t bits) {
  return value_of<F>(flushed<F>(instruction, bits));
}

/// Applies .sat and .relu to a rounded result.
template <Format F>
inline uint64_t clamp_result(const Instruction& instruction, uint64_t bits) {
  if (instruction.has(Flag::Sat)) {
    return F.is_nan(bits) || F.is_negative(bits) ? 0 : std::min(bits, F.one());
  }
  if (instruction.has(Flag::Relu) && F.is_negative(bits)) {
    return 0;
  }
  return bits;
}

/// Rounds a result under .ftz. It is flushed if it would be too small even with a full fraction, so
/// also where rounding to a subnormal's fewer bits would carry it up to the smallest normal number.
template <Format F>
inline uint64_t encode_flushing(double value, Rounding rounding) {
  const uint64_t bits = encode<F>(value, rounding);
  if (F.magnitude(bits) == F.smallest_normal()) [[unlikely]] {
    const bool tiny = F.magnitude(encode<F>(2 * value, rounding)) < 2 * F.smallest_normal();
    return tiny ? bits & F.sign() : bits;
  }
  return F.flush(bits);
}

/// Rounds a result, and applies the instruction's modifiers.
template <Format F>
inline uint64_t finish(const Instruction& instruction, double value) {
  const Rounding rounding = instruction.rounding;
  return clamp_result<F>(instruction, instruction.has(Flag::Ftz)
                                          ? encode_flushing<F>(value, rounding)
                                          : encode<F>(value, rounding));
}

}  // namespace warpsim::numeric
