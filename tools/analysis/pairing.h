// Decides which launch of one profile is which of another.
#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "shared/profile/profile.h"

namespace warpsim::analysis {

/// Launches by their indices, in rising order of the left ones.
struct Pairing {
  std::vector<std::pair<size_t, size_t>> pairs;
  std::vector<size_t> only_left;
  std::vector<size_t> only_right;
};

/// Two launches pair if they have the same kernel, grid and block. Among several such, order
/// decides. Where one side is an unbroken excerpt of the other, it is paired at the first place
/// where all of it fits.
Pairing pair_launches(std::span<const LaunchRecord> left, std::span<const LaunchRecord> right);

}  // namespace warpsim::analysis
