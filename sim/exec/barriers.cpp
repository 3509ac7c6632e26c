#include "sim/exec/barriers.h"

#include <algorithm>
#include <utility>

#include "shared/support/text.h"

namespace warpsim::exec {
namespace {

using isa::Instruction;
using isa::Opcode;

uint32_t source_of(const Context& context, const Path& path, size_t index) {
  const isa::Operand source = context.instruction_at(path).sources[index];
  return context.registers_of(*path.frame).read<uint32_t>(source)[path.lanes.first()];
}

uint32_t expected_warps(Context& context, const Path& path) {
  constexpr uint32_t kMostThreads = 1024;
  if (context.instruction_at(path).opcode == Opcode::WarpgroupWait) {
    return isa::kWarpsPerWarpgroup;
  }
  const uint32_t threads =
      context.instruction_at(path).has_thread_count() ? source_of(context, path, 1) : 0;
  if (threads % kWarpSize != 0 || threads > kMostThreads) {
    context.enter(*path.frame);
    throw fatal_fault(
        Ending::IllegalInstruction, context, path.pc, path.lanes.first(), DiagnosticKind::Sync,
        "A barrier cannot wait for " + counted(threads, "thread") + ".",
        "It counts whole warps: give it a multiple of 32, up to the thread block's size.");
  }
  return threads / kWarpSize;
}

/// Calls `visit(path, instruction)` for each path of `waiting` that is in a reducing barrier.
template <class Visit>
void each_reducing(const Context& context, std::span<Warp> warps, LaneMask waiting, Visit visit) {
  for (const unsigned warp : waiting) {
    for (const Path& path : warps[warp].at_barrier) {
      if (context.instruction_at(path).opcode == Opcode::BarrierReduce) {
        visit(path, context.instruction_at(path));
      }
    }
  }
}

void notify(const Context& context, std::span<Warp> warps, LaneMask waiting, uint32_t number,
            bool is_whole) {
  std::vector<events::Waiter> waiters;
  waiters.reserve(waiting.count());
  for (const unsigned warp : waiting) {
    for (const Path& path : warps[warp].at_barrier) {
      waiters.push_back({warp, path.pc, path.lanes});
    }
  }
  context.sync_observers.raise(&events::WarpObserver::on_barrier,
                               events::BarrierOpening{number, waiters, is_whole});
}

/// Gives each thread the count, the AND or the OR of all their predicates.
void reduce(const Context& context, std::span<Warp> warps, LaneMask waiting) {
  uint32_t threads = 0;
  uint32_t votes = 0;
  each_reducing(context, warps, waiting, [&](const Path& path, const Instruction& instruction) {
    const LaneMask holds = context.registers_of(*path.frame).predicate(instruction.sources.back());
    threads += path.lanes.count();
    votes += (holds & path.lanes).count();
  });
  each_reducing(context, warps, waiting, [&](const Path& path, const Instruction& instruction) {
    uint32_t result = votes;
    if (instruction.combine != isa::Combine::Popc) {
      result = (instruction.combine == isa::Combine::And ? votes == threads : votes > 0) ? 1 : 0;
    }
    context.registers_of(*path.frame).set_lanes(instruction.results[0], path.lanes, [&](unsigned) {
      return result;
    });
  });
}

void align_clocks(std::span<Warp> warps, LaneMask waiting) {
  uint64_t cycle = 0;
  for (const unsigned warp : waiting) {
    cycle = std::max(cycle, warps[warp].cycle());
  }
  for (const unsigned warp : waiting) {
    warps[warp].idle_cycles += cycle - warps[warp].cycle();
  }
}

}  // namespace

void Barriers::reset(uint32_t warps) {
  for (const unsigned number : LaneMask(std::exchange(used_, 0))) {
    barriers_[number] = {};
  }
  live_warps_ = LaneMask::below(warps).bits();
}

uint32_t Barriers::number_of(const Context& context, const Path& path) {
  return context.instruction_at(path).opcode == Opcode::WarpgroupWait
             ? kCount + context.warp->index / isa::kWarpsPerWarpgroup
             : source_of(context, path, 0) % kCount;
}

void Barriers::arrive(Context& context, std::span<Warp> warps) {
  Warp& warp = *context.warp;
  const Path& first = warp.at_barrier.front();
  const uint32_t number = number_of(context, first);
  for (const Path& path : std::span(warp.at_barrier).subspan(1)) {
    if (number_of(context, path) != number) {
      return;  // Its lanes wait for each other at different barriers: a deadlock.
    }
  }
  if (number >= kCount) {
    context.sync_observers.raise(&events::WarpObserver::on_copy_group, first.pc, first.lanes,
                                 source_of(context, first, 0));
  }
  Barrier& barrier = barriers_[number];
  used_ |= 1U << number;
  ++barrier.arrivals;
  barrier.reduces |= context.instruction_at(first).opcode == Opcode::BarrierReduce;
  barrier.expected_warps = expected_warps(context, first);
  if (context.instruction_at(first).opcode == Opcode::BarrierArrive) {
    context.sync_observers.raise(&events::WarpObserver::on_barrier_arrival, number, warp.live);
    warp.release(warp.at_barrier);
  } else {
    barrier.waiting_warps |= 1U << warp.index;
  }
  open_if_complete(barrier, context, warps);
}

void Barriers::open(Barrier& barrier, const Context& context, std::span<Warp> warps) const {
  const LaneMask waiting(barrier.waiting_warps);
  if (!context.sync_observers.empty() && waiting.any()) {
    notify(context, warps, waiting, &barrier - barriers_.data(),
           barrier.waiting_warps == live_warps_);
  }
  if (barrier.reduces) {
    reduce(context, warps, waiting);
  }
  if (context.code.reads_clock) {
    align_clocks(warps, waiting);
  }
  for (const unsigned warp : waiting) {
    if (!std::exchange(warps[warp].is_held, false)) {
      warps[warp].release(warps[warp].at_barrier);
    }
  }
  barrier = {};
}

}  // namespace warpsim::exec
