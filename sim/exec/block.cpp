#include "sim/exec/block.h"

#include <algorithm>
#include <utility>

#include "sim/exec/address_spaces.h"
#include "sim/exec/interpreter.h"

namespace warpsim::exec {
namespace {

/// A block's clock starts later the later its wave is. No wave is done sooner than this.
constexpr uint64_t kCyclesPerWave = 1000;
/// After so many rounds of turns the worker gets to look up, even if no single turn was long.
constexpr uint32_t kRoundsPerRun = 4096;

}  // namespace

Block::Block(const Launch& launch) : warps_(launch.shape.warps_per_block()) {}

void Block::start(const Launch& launch, uint64_t index) {
  state_.index = index;
  state_.position = launch.shape.grid.position_of(index);
  barriers_.reset(warps_.size());

  const isa::Function& kernel = launch.executable.program().kernel();
  const uint64_t wave = index / (launch.machine.sm_count * launch.machine.blocks_per_sm);
  const uint64_t threads = launch.shape.block.volume();
  for (uint32_t number = 0; number < warps_.size(); ++number) {
    Warp& warp = warps_[number];
    warp.index = number;
    warp.live = LaneMask::below(threads - number * kWarpSize);
    warp.instructions = 0;
    warp.idle_cycles = launch.start_cycle + wave * kCyclesPerWave;
    warp.long_turns = 0;
    warp.arrived_for_cluster = {};
    warp.poll_watch.reset();
    warp.ready.add({kernel.entry, warp.live, &warp.calls.start(kernel)});
  }
}

Block::Status Block::run(Context& context) {
  context.block = &state_;
  for (uint32_t round = 0; round < kRoundsPerRun; ++round) {
    bool long_turn = false;
    for (Warp& warp : warps_) {
      if (warp.can_run()) {
        context.warp = &warp;
        run_turn(context);
        long_turn |= !warp.ready.empty();
        barriers_.update(context, warps_);
      }
    }
    if (long_turn) {
      break;
    }
    const auto any = [&](auto holds) { return std::any_of(warps_.begin(), warps_.end(), holds); };
    if (std::exchange(state_.signalled, false) ||
        any([](const Warp& warp) { return !warp.ready.empty(); })) {
      continue;
    }
    if (any([](const Warp& warp) { return !warp.polling.empty(); })) {
      return Status::Polling;
    }
    return any([](const Warp& warp) { return warp.live.any(); }) ? Status::Deadlocked
                                                                 : Status::Finished;
  }
  return Status::Working;
}

}  // namespace warpsim::exec
