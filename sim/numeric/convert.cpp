// Conversions between integers and floating-point numbers of every size.
#include "sim/numeric/float.h"
#include "sim/numeric/integer.h"

namespace warpsim::numeric {
namespace {

Int128 value_as(Type type, uint64_t bits) {
  return integer_value(bits, isa::bits_of(type), isa::is_signed(type));
}

Int128 saturate_to(Type type, Int128 value) {
  return saturate(value, isa::bits_of(type), isa::is_signed(type));
}

/// In a conversion, .ftz acts on single precision alone.
template <Format F>
double read_source(const Instruction& instruction, uint64_t bits) {
  return F == kSingle ? read<F>(instruction, bits) : value_of<F>(bits);
}

double round_to_integral(double value, Rounding rounding) {
  switch (rounding) {
    case Rounding::Zero:
      return std::trunc(value);
    case Rounding::Down:
      return std::floor(value);
    case Rounding::Up:
      return std::ceil(value);
    default:
      return std::rint(value);
  }
}

LaneResults integer_to_integer(const Instruction& instruction, const LaneSources& sources) {
  const Int128 value = value_as(instruction.source_type, sources[0]);
  return {static_cast<uint64_t>(instruction.has(Flag::Sat) ? saturate_to(instruction.type, value)
                                                           : value_as(instruction.type, value))};
}

template <Format To>
LaneResults integer_to_float(const Instruction& instruction, const LaneSources& sources) {
  const Int128 value = value_as(instruction.source_type, sources[0]);
  const uint64_t bits = encode<To>(value < 0, value < 0 ? -value : value, 0, instruction.rounding);
  return {clamp_result<To>(instruction, bits)};
}

template <Format From>
LaneResults float_to_integer(const Instruction& instruction, const LaneSources& sources) {
  const Type type = instruction.type;
  const double value =
      round_to_integral(read_source<From>(instruction, sources[0]), instruction.rounding);
  if (std::isnan(value)) {
    const uint64_t top_bit = uint64_t{1} << (isa::bits_of(type) - 1);
    const bool wide = From == kDouble || isa::bits_of(type) == 64;
    return {wide ? static_cast<uint64_t>(value_as(type, top_bit)) : 0};
  }
  const double size = std::abs(value);
  const Int128 magnitude = size < power_of_two(64) ? static_cast<uint64_t>(size) : ~uint64_t{0};
  return {static_cast<uint64_t>(saturate_to(type, value < 0 ? -magnitude : magnitude))};
}

/// Only the unit for doubles keeps a NaN's sign and the top of its payload.
template <Format To, Format From>
uint64_t convert_nan(const Instruction& instruction, uint64_t bits) {
  if (To != kDouble && From != kDouble) {
    return To.nan();
  }
  if (From == kSingle && instruction.has(Flag::Ftz)) {
    bits = From.nan();  // Flushing is a single-precision operation of its own, done first.
  }
  const uint64_t payload =
      From.fraction(bits) << (64 - From.fraction_bits) >> (64 - To.fraction_bits);
  return (From.is_negative(bits) ? To.sign() : 0) | To.infinity() | To.quiet_bit() | payload;
}

template <Format To, Format From>
uint64_t convert_float(const Instruction& instruction, uint64_t bits) {
  if (From.is_nan(bits)) {
    return clamp_result<To>(instruction, convert_nan<To, From>(instruction, bits));
  }
  // Against the manual, a conversion to half precision does not flush its source.
  double value = To == kHalf ? value_of<From>(bits) : read_source<From>(instruction, bits);
  if (instruction.has(Flag::ToInteger)) {
    value = round_to_integral(value, instruction.rounding);
  }
  uint64_t result = To == kSingle && instruction.has(Flag::Ftz)
                        ? encode_flushing<To>(value, instruction.rounding)
                        : encode<To>(value, instruction.rounding);
  if (instruction.has(Flag::SatFinite) && !To.is_finite(result)) {
    result = (result & To.sign()) | To.largest();
  }
  return clamp_result<To>(instruction, result);
}

template <Format To, Format From>
LaneResults float_to_float(const Instruction& instruction, const LaneSources& sources) {
  // Where a move or a shift will do, a GPU uses that, and so leaves a NaN as it is.
  constexpr bool kOnlyMoves =
      From.exponent_bits == To.exponent_bits && To.width() >= From.width() && To.width() >= 32;
  if constexpr (kOnlyMoves) {
    if (instruction.flags.empty()) {
      return {zero_extend(sources[0], From.width()) << (To.width() - From.width())};
    }
  }
  return {convert_float<To, From>(instruction, sources[0])};
}

/// A tf32 lies at the top of a word, where it reads as a single.
LaneResults single_to_tf32(const Instruction& instruction, const LaneSources& sources) {
  constexpr int kShift = kSingle.width() - kTf32.width();
  uint64_t result = convert_float<kTf32, kSingle>(instruction, sources[0]);
  if (instruction.rounding == Rounding::NearestAway && kSingle.is_nan(sources[0])) {
    // A GPU does .rna with integers: it cuts a NaN short, and saturates it as it does an infinity.
    result = (zero_extend(sources[0], 32) >> kShift) - (instruction.has(Flag::SatFinite) ? 1 : 0);
  }
  return {result << kShift};
}

/// The pair comes from two singles, the first for the high half, or from another pair.
template <Format To, Format From>
LaneResults to_pair(const Instruction& instruction, const LaneSources& sources) {
  const uint64_t high = From == kSingle ? sources[0] : sources[0] >> From.width();
  const uint64_t low = From == kSingle ? sources[1] : sources[0];
  return {convert_float<To, From>(instruction, high) << To.width() |
          convert_float<To, From>(instruction, low)};
}

/// cvt.pack: two saturated fields are shifted into the third source.
LaneResults pack_integers(const Instruction& instruction, const LaneSources& sources) {
  const unsigned width = isa::bits_of(instruction.type);
  const auto field = [&](uint64_t bits) {
    return zero_extend(saturate_to(instruction.type, value_as(Type::S32, bits)), width);
  };
  return {zero_extend((sources[2] << width | field(sources[0])) << width | field(sources[1]), 32)};
}

template <Format To>
LaneFunction to_fp8_pair(Type from) {
  if (from == Type::F16x2) {
    return to_pair<To, kHalf>;
  }
  return from == Type::F32 ? to_pair<To, kSingle> : nullptr;
}

LaneFunction to_half_pair(Type from) {
  switch (from) {
    case Type::F32:
      return to_pair<kHalf, kSingle>;
    case Type::E4M3x2:
      return to_pair<kHalf, kE4M3>;
    case Type::E5M2x2:
      return to_pair<kHalf, kE5M2>;
    default:
      return nullptr;
  }
}

template <Format To>
LaneFunction to_float(Type from) {
  if (isa::is_integer(from)) {
    return integer_to_float<To>;
  }
  return for_float_type(from, []<Format From, unsigned N>(Shape<From, N>) -> LaneFunction {
    return N == 1 ? float_to_float<To, From> : nullptr;
  });
}

LaneFunction to_integer(Type from) {
  if (isa::is_integer(from)) {
    return integer_to_integer;
  }
  return for_float_type(from, []<Format From, unsigned N>(Shape<From, N>) -> LaneFunction {
    return N == 1 ? float_to_integer<From> : nullptr;
  });
}

}  // namespace

LaneFunction convert_function(const Instruction& instruction) {
  if (instruction.opcode != Opcode::Cvt) {
    return instruction.opcode == Opcode::CvtPack ? pack_integers : nullptr;
  }
  const Type from = instruction.source_type;
  // clang-format off
  switch (instruction.type) {
    case Type::F16: return to_float<kHalf>(from);
    case Type::BF16: return to_float<kBfloat16>(from);
    case Type::F32: return to_float<kSingle>(from);
    case Type::F64: return to_float<kDouble>(from);
    case Type::TF32: return from == Type::F32 ? single_to_tf32 : nullptr;
    case Type::F16x2: return to_half_pair(from);
    case Type::BF16x2: return from == Type::F32 ? to_pair<kBfloat16, kSingle> : nullptr;
    case Type::E4M3x2: return to_fp8_pair<kE4M3>(from);
    case Type::E5M2x2: return to_fp8_pair<kE5M2>(from);
    default: return isa::is_integer(instruction.type) ? to_integer(from) : nullptr;
  }
  // clang-format on
}

}  // namespace warpsim::numeric
