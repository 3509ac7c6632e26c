// What the counts of a few blocks say about their whole grid.
#pragma once

#include <cstdint>

#include "shared/profile/detail.h"

namespace warpsim::device {

/// Multiplies the counts of `sampled_blocks` up to `blocks`. A whole ratio, such as 4 sectors a
/// request, stays exactly that, so rounding breaks no budget.
void scale_up(KernelCounts& counts, uint64_t sampled_blocks, uint64_t blocks);

}  // namespace warpsim::device
