// The pass that orders a routine's blocks so that "lowest Pc first" rejoins lanes early.
#pragma once

#include "sim/lower/routine.h"

namespace warpsim::lower {

/// Afterwards every branch goes forward, but for one at the very end of each loop, which goes to
/// the loop's head. Loops are contiguous, unreachable code is gone, and where there is a choice the
/// PTX's order stands.
void lay_out(Routine& routine);

}  // namespace warpsim::lower
