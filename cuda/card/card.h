// The real GPU in this machine, as its driver describes it. Asking needs neither CUPTI nor a
// context, and nothing is linked against the driver, so warpsim starts without one.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "shared/profile/profile.h"

namespace warpsim::cuda {

struct Card {
  ProfiledDevice device;
  /// As in nvcc's sm_90: 90 for compute capability 9.0.
  uint32_t architecture = 0;
  /// As CUDA_VISIBLE_DEVICES takes it.
  std::string uuid;
};

/// The card that CUDA numbers so. Throws an Error if there is no driver, no GPU, or not that one.
Card find_card(uint32_t number);

/// The text of a device file for that card. Throws as find_card does.
std::string describe_card(uint32_t number);

}  // namespace warpsim::cuda
