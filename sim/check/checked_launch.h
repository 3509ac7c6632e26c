// What all parts of the checker know of the launch, on whichever thread they run.
#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "sim/check/checker.h"
#include "sim/check/kernel_traits.h"
#include "sim/check/residents.h"
#include "sim/check/value_flow.h"

namespace warpsim::check {

struct CheckedLaunch {
  /// It needs the checker's lock.
  CheckedLaunch(Checker& of, Work launch, const isa::Program& kernel, Dim3 cluster, bool is_alone)
      : checker(of),
        work(std::make_shared<Work>(std::move(launch))),
        concurrent(checker.begin(work)),
        program(kernel),
        clusters(*work, cluster),
        traits(traits_of(program)),
        // An atomic acquires what an earlier launch has released.
        is_independent(is_alone && clusters.blocks() == 1 && !traits.links_blocks &&
                       checker.points().empty()),
        loaded_stores(program),
        reads_unset_global(program.code.size()) {
    work->symbol = program.kernel().name;
  }

  Checker& checker;
  const std::shared_ptr<Work> work;
  const std::shared_ptr<const ConcurrentLaunches> concurrent;
  const isa::Program& program;
  const ClusterLayout clusters;
  const KernelTraits traits;
  /// Nothing orders its blocks with each other, and nothing else runs meanwhile. It then needs the
  /// checker's lock only to look an allocation up, and can have several workers.
  const bool is_independent;
  LoadedStores loaded_stores;
  /// By Pc: whether a read of unset global memory has become a finding.
  std::vector<std::atomic<bool>> reads_unset_global;
};

}  // namespace warpsim::check
