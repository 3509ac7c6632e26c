// The pass that finds what a kernel computes alike in every block: whatever follows from its
// parameters, the launch's shape and threadIdx alone.
#pragma once

#include <cstdint>

#include "sim/lower/constant_bank.h"
#include "sim/lower/routine.h"

namespace warpsim::lower {

/// Marks those instructions and their results. They cannot fail, and raise no event.
void mark_invariants(Routine& kernel, const ConstantBank& constants, uint32_t parameter_bytes);

}  // namespace warpsim::lower
