// The pass that packs virtual registers into a small register file.
#pragma once

#include "sim/lower/constant_bank.h"
#include "sim/lower/routine.h"

namespace warpsim::lower {

/// For each register, whether some way through the code reads it before it is written.
std::vector<bool> find_unset_registers(const Routine& routine);

/// Registers of one storage share a slot where no lane needs both at once. One that may be read
/// before it is written is set to zero at the entry.
void allocate_registers(Routine& routine, ConstantBank& constants);

}  // namespace warpsim::lower
