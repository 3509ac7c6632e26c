// How long a block takes when nothing else is in its way: its warps wait only for their own results
// and for each other.
#pragma once

#include "sim/model/work.h"

namespace warpsim::model {

/// Averaged over the launch.
struct Latency {
  double warp_cycles = 0;
  /// Longer, where some warps do what the others wait for.
  double block_cycles = 0;
};

Latency latency_of(const Work& work);

}  // namespace warpsim::model
