// The state of one warp: where each of its lanes is, and what it waits for.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/exec/call_stack.h"
#include "sim/exec/paths.h"
#include "sim/exec/poll_watch.h"

namespace warpsim::exec {

struct Warp {
  /// An instruction's result is ready for the next after about this long.
  static constexpr uint64_t kCyclesPerInstruction = 4;

  /// Its number in the block.
  uint32_t index = 0;
  /// The lanes that have not exited. Each is in exactly one of the five lists of paths.
  LaneMask live;
  ReadyPaths ready;
  /// Lanes in a waiting loop that stepped aside. They are ready again at the warp's next turn.
  std::vector<Path> polling;
  /// These stand at the instruction that they wait in.
  std::vector<Path> at_collective;
  std::vector<Path> at_barrier;
  std::vector<Path> at_cluster_barrier;
  /// Those that have arrived at the cluster's barrier since it last opened.
  LaneMask arrived_for_cluster;

  /// How many it has run, and what its clock would read without them.
  uint64_t instructions = 0;
  uint64_t idle_cycles = 0;
  /// How many of its turns ended because their time was up.
  uint32_t long_turns = 0;
  CallStack calls;
  PollWatch poll_watch;

  uint64_t cycle() const { return idle_cycles + instructions * kCyclesPerInstruction; }
  bool can_run() const { return !ready.empty() || !polling.empty(); }

  /// Lets the paths of one of the lists go on after the instruction that they wait in.
  void release(std::vector<Path>& waiting) {
    for (const Path& path : waiting) {
      ready.add({path.pc + 1, path.lanes, path.frame});
    }
    waiting.clear();
  }
};

}  // namespace warpsim::exec
