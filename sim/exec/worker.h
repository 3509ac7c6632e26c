// One host thread's share of a launch.
#pragma once

#include "sim/exec/grid.h"

namespace warpsim::exec {

/// Takes blocks from the grid and runs them until none is left or the launch has been stopped.
/// Usually it holds one at a time. A block that polls is parked, and further ones are taken beside
/// it for as long as the GPU would have room for them.
void work_on(Grid& grid);

}  // namespace warpsim::exec
