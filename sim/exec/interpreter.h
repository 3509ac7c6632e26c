// Gives one warp a turn: runs its paths until each has ended or has to wait.
#pragma once

#include "sim/exec/context.h"

namespace warpsim::exec {

/// Runs `context.warp`. Paths are left ready only if the turn's time was up. Throws a Fault.
void run_turn(Context& context);

}  // namespace warpsim::exec
