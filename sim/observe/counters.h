// The observer that counts what a launch's warps do: instructions, lanes, branches and requests.
#pragma once

#include <memory>
#include <vector>

#include "shared/profile/detail.h"
#include "sim/events/counter.h"
#include "sim/isa/program.h"

namespace warpsim::observe {

class WorkerCounters;

/// Counts one launch. `program` must outlive it.
class Counters final : public events::LaunchCounter {
 public:
  explicit Counters(const isa::Program& program);
  ~Counters() override;

  events::Counter& add_worker() override;

  /// The sum over the workers, once they have stopped. It is the same however the blocks were
  /// split over them. metrics_of() makes the launch's metrics from it, but for those that need no
  /// execution: warps, registers, static shared memory and occupancy.
  KernelCounts counts() const;

 private:
  const isa::Program& program_;
  std::vector<std::unique_ptr<WorkerCounters>> workers_;
};

}  // namespace warpsim::observe
