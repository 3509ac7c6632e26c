// How gcc laid the loops of a kernel from directives onto thread blocks, warps and lanes.
#pragma once

#include <string>

#include "tools/summary/kernel_summary.h"

namespace warpsim::words {

/// "64 gangs as thread blocks, each with 1 worker as a warp; a vector of 32 as its lanes".
/// Empty for any other kernel, and where the shape is not one.
std::string mapping_text(const summary::KernelSummary& summary);

}  // namespace warpsim::words
