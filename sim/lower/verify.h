// The last pass: checks what execution takes on trust.
#pragma once

#include "sim/isa/program.h"

namespace warpsim::lower {

/// Operands must fit the table and lie in their banks, and control must stay inside its function.
/// Throws Error(System) otherwise, as that is a fault of warpsim's and not of the PTX.
void verify(const isa::Program& program);

}  // namespace warpsim::lower
