// Floating-point formats, and the one routine that rounds into any of them. A double holds every
// value of every format exactly, so it serves as their common currency.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "sim/isa/instruction.h"

namespace warpsim::numeric {

using isa::Rounding;

struct Format {
  int exponent_bits;
  int fraction_bits;
  /// Without one, the top exponent holds numbers too, and only all ones is a NaN.
  bool has_infinity = true;

  constexpr bool operator==(const Format&) const = default;

  constexpr int width() const { return 1 + exponent_bits + fraction_bits; }
  constexpr int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  constexpr int lowest_exponent() const { return 1 - bias(); }

  // Encodings.
  constexpr uint64_t sign() const { return uint64_t{1} << (width() - 1); }
  constexpr uint64_t smallest_normal() const { return uint64_t{1} << fraction_bits; }
  constexpr uint64_t one() const { return bias() * smallest_normal(); }
  constexpr uint64_t infinity() const { return sign() - smallest_normal(); }
  constexpr uint64_t largest() const { return (has_infinity ? infinity() : nan()) - 1; }
  /// The NaN that a GPU's arithmetic gives, in every format but double.
  constexpr uint64_t nan() const { return sign() - 1; }
  constexpr uint64_t quiet_bit() const { return smallest_normal() / 2; }

  constexpr uint64_t magnitude(uint64_t bits) const { return bits & (sign() - 1); }
  constexpr uint64_t fraction(uint64_t bits) const { return bits & (smallest_normal() - 1); }
  constexpr bool is_negative(uint64_t bits) const { return (bits & sign()) != 0; }
  constexpr bool is_finite(uint64_t bits) const { return magnitude(bits) <= largest(); }
  constexpr bool is_nan(uint64_t bits) const {
    return magnitude(bits) > (has_infinity ? infinity() : largest());
  }
  constexpr bool is_subnormal(uint64_t bits) const {
    return magnitude(bits) != 0 && magnitude(bits) < smallest_normal();
  }
  /// A subnormal becomes a zero of its sign.
  constexpr uint64_t flush(uint64_t bits) const {
    return magnitude(bits) < smallest_normal() ? bits & sign() : bits;
  }
};

inline constexpr Format kE4M3{4, 3, false};
inline constexpr Format kE5M2{5, 2};
inline constexpr Format kHalf{5, 10};
inline constexpr Format kBfloat16{8, 7};
inline constexpr Format kTf32{8, 10};
inline constexpr Format kSingle{8, 23};
inline constexpr Format kDouble{11, 52};

/// The unsigned integer that holds a number of 16, 32 or 64 bits.
template <Format F>
using Bits = std::conditional_t<F.width() == 16, uint16_t,
                                std::conditional_t<F.width() == 32, uint32_t, uint64_t>>;

/// For the exponent of a normal double.
constexpr double power_of_two(int exponent) {
  return std::bit_cast<double>((exponent + kDouble.bias()) * kDouble.smallest_normal());
}

/// The value of an encoding. A NaN's payload is not kept.
template <Format F>
inline double value_of(uint64_t bits) {
  if constexpr (F == kDouble) {
    return std::bit_cast<double>(bits);
  } else if constexpr (F.exponent_bits == kSingle.exponent_bits) {
    return std::bit_cast<float>(static_cast<uint32_t>(bits << (kSingle.width() - F.width())));
  } else {
    uint64_t wide = F.magnitude(bits) << (kDouble.fraction_bits - F.fraction_bits);
    if (!F.is_finite(bits)) {
      wide = F.is_nan(bits) ? kDouble.nan() : kDouble.infinity();
    } else if (F.magnitude(bits) < F.smallest_normal()) {
      constexpr double kStep = power_of_two(F.lowest_exponent() - F.fraction_bits);
      wide = std::bit_cast<uint64_t>(static_cast<int>(F.fraction(bits)) * kStep);
    } else {
      wide += (kDouble.bias() - F.bias()) * kDouble.smallest_normal();
    }
    return std::bit_cast<double>(wide | (bits & F.sign()) << (kDouble.width() - F.width()));
  }
}

/// Whether `rounding` takes every inexact number of this sign to its neighbour nearer zero.
constexpr bool truncates(Rounding rounding, bool negative) {
  return rounding == Rounding::Zero || rounding == (negative ? Rounding::Up : Rounding::Down);
}

/// A magnitude without its `count` low bits, of which there is at least one.
constexpr uint64_t round_off(uint64_t magnitude, int count, bool negative, Rounding rounding) {
  constexpr uint64_t kTie = uint64_t{1} << 63;
  const uint64_t kept = count < 64 ? magnitude >> count : 0;
  const uint64_t lost = count <= 64 ? magnitude << (64 - count) : std::min<uint64_t>(magnitude, 1);
  if (is_nearest(rounding)) {
    return kept + (lost > kTie - kept % 2 ? 1 : 0);
  }
  if (rounding == Rounding::NearestAway) {
    return kept + (lost >= kTie ? 1 : 0);
  }
  return kept + (lost != 0 && !truncates(rounding, negative) ? 1 : 0);
}

/// Encodes ±significand × 2^exponent.
template <Format F>
inline uint64_t encode(bool negative, uint64_t significand, int exponent, Rounding rounding) {
  const uint64_t sign = negative ? F.sign() : 0;
  if (significand == 0) {
    return sign;
  }
  const int leading = std::max(exponent + 63 - std::countl_zero(significand), F.lowest_exponent());
  const int excess = leading - F.fraction_bits - exponent;
  const uint64_t kept =
      excess > 0 ? round_off(significand, excess, negative, rounding) : significand << -excess;
  // The leading one of `kept` adds itself to the exponent, and so does a carry out of it.
  const uint64_t magnitude = (leading - F.lowest_exponent()) * F.smallest_normal() + kept;
  return sign | std::min(magnitude, F.largest() + (truncates(rounding, negative) ? 0 : 1));
}

namespace detail {

/// Encodes any double, the slow way.
template <Format F>
[[gnu::noinline]] uint64_t encode_unusual(uint64_t bits, Rounding rounding) {
  const bool negative = kDouble.is_negative(bits);
  if (!kDouble.is_finite(bits)) {
    return kDouble.is_nan(bits) ? F.nan() : (negative ? F.sign() : 0) | (F.largest() + 1);
  }
  const int field = static_cast<int>(kDouble.magnitude(bits) >> kDouble.fraction_bits);
  const uint64_t significand = kDouble.fraction(bits) | (field > 0 ? kDouble.smallest_normal() : 0);
  const int exponent = std::max(field, 1) - kDouble.bias() - kDouble.fraction_bits;
  return encode<F>(negative, significand, exponent, rounding);
}

}  // namespace detail

/// Encodes a double. Every NaN becomes F.nan(); a format with no infinity gives a NaN in its place.
template <Format F>
inline uint64_t encode(double value, Rounding rounding) {
  const auto bits = std::bit_cast<uint64_t>(value);
  if constexpr (F == kDouble) {
    return std::isnan(value) ? F.nan() : bits;
  } else {
    if (F == kSingle && is_nearest(rounding) && !std::isnan(value)) {
      return std::bit_cast<uint32_t>(static_cast<float>(value));
    }
    // A normal number only needs its exponent's bias changed and its tail rounded.
    constexpr int kExcess = kDouble.fraction_bits - F.fraction_bits;
    constexpr uint64_t kBiasChange = (kDouble.bias() - F.bias()) * kDouble.smallest_normal();
    const uint64_t sign = (bits >> (kDouble.width() - F.width())) & F.sign();
    const uint64_t magnitude = kDouble.magnitude(bits) - kBiasChange;
    if (magnitude >= F.smallest_normal() << kExcess && magnitude <= F.largest() << kExcess) {
      return sign | round_off(magnitude, kExcess, sign != 0, rounding);
    }
    return value == 0 ? sign : detail::encode_unusual<F>(bits, rounding);
  }
}

}  // namespace warpsim::numeric
