// The machine instructions that ptxas makes of one PTX instruction by itself, on its usual path.
#pragma once

#include "sim/model/costs.h"

namespace warpsim::model {

Slots slots_of(const isa::Instruction& instruction);

}  // namespace warpsim::model
