// The pass that joins routines into one program.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/lower/routine.h"

namespace warpsim::lower {

/// Fills in the program's code and what that refers to, starting from routine 0. A routine with no
/// line of the user's in it is copied for each line that calls it, and takes that line's blame.
/// Where two functions have one address, the first is the one for indirect calls.
void link(const std::vector<Routine>& routines, const std::vector<uint32_t>& indirect_callees,
          isa::Program& program);

}  // namespace warpsim::lower
