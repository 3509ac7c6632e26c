#include "sim/exec/launch.h"

#include "sim/exec/grid.h"
#include "sim/exec/worker.h"

namespace warpsim::exec {

Outcome run(const Launch& launch, LaunchControl& control, WorkerPool& pool) {
  Grid grid(launch, control, pool.jobs());
  pool.share(grid.workers(), [&] { work_on(grid); });
  return grid.outcome();
}

}  // namespace warpsim::exec
