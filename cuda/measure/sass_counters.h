// The counts that only CUPTI's SASS metrics have: what each access would ideally cost. They come
// from a patched copy of the machine code, which would upset the hardware's counters, so they take
// a run of their own.
#pragma once

#include "cuda/measure/formulas.h"
#include "cuda/measure/kernel_launch.h"

namespace warpsim::cuda {

/// Runs the launch once.
Readings read_sass_counters(const KernelLaunch& launch, CUdevice device);

}  // namespace warpsim::cuda
