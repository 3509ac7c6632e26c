// A GPU's rates and latencies, from which time is estimated. rates.inc has the rows.
#pragma once

#include <array>
#include <string_view>

namespace warpsim::gpu {

struct Rates {
#define RATE(field, ...) double field = 0;
#include "shared/gpu/rates.inc"
#undef RATE
};

struct RateInfo {
  double Rates::*field;
  std::string_view key;
  double least;
  double most;
  std::string_view meaning;
};

inline constexpr auto kRates = std::to_array<RateInfo>({
#define RATE(field, key, least, most, meaning) {&Rates::field, key, least, most, meaning},
#include "shared/gpu/rates.inc"
#undef RATE
});

}  // namespace warpsim::gpu
