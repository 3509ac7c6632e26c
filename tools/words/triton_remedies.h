// What to do about a problem in a Triton kernel, whose author chooses offsets, block sizes and
// launch options, and leaves threads and shared memory to the compiler.
#pragma once

#include "tools/advice/advice.h"

namespace warpsim::words {

const char* triton_remedy(const advice::Advice& advice, const summary::KernelSummary& summary);

}  // namespace warpsim::words
