// The pass that finds accesses of the form pointer[index], and spares them their 64-bit arithmetic.
#pragma once

#include "sim/lower/constant_bank.h"
#include "sim/lower/routine.h"

namespace warpsim::lower {

/// Gives each such access its isa::Indexing, and marks what nothing else needs as never to be
/// carried out. The invariants must have been marked.
void fold_indexing(Routine& kernel, const ConstantBank& constants);

}  // namespace warpsim::lower
