// A file can hold any number, and converting one that does not fit is undefined.
#pragma once

#include <concepts>
#include <limits>

namespace warpsim {

/// `value` without its fraction, or the nearest that the type has. A NaN gives 0.
template <std::unsigned_integral T>
constexpr T saturated(double value) {
  constexpr T kLargest = std::numeric_limits<T>::max();
  if (value >= static_cast<double>(kLargest)) {
    return kLargest;
  }
  return value > 0 ? static_cast<T>(value) : 0;
}

}  // namespace warpsim
