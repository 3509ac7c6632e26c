// Tells the counts among numbers that are kept as doubles.
#pragma once

#include <cmath>

namespace warpsim {

inline bool has_fraction(double value) { return value != std::floor(value); }

/// Whether it has no fraction, and fits an `int64_t`.
inline bool is_whole(double value) {
  constexpr double kBeyondInt64 = 0x1p63;
  return !has_fraction(value) && std::abs(value) < kBeyondInt64;
}

}  // namespace warpsim
