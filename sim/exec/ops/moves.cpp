// Instructions that move or look up values without vectors: predicate logic, packing, the rarer
// special registers, fences and hints.
#include <algorithm>
#include <atomic>
#include <functional>

#include "shared/bits.h"
#include "sim/exec/address_spaces.h"
#include "sim/exec/ops/handlers.h"

namespace warpsim::exec {
namespace {

using isa::Opcode;
using isa::Special;

/// Reading a clock takes about this long on a GPU.
constexpr uint64_t kClockReadCycles = 32;
constexpr uint64_t kNanosecondsPerMillisecond = 1'000'000;
/// The longest that one nanosleep lasts.
constexpr uint64_t kLongestSleepNs = 1'000'000;

template <class Operation>
void combine_predicates(Context& context, const Step& step, LaneMask lanes) {
  const Registers& registers = context.registers;
  registers.set_predicate(
      step.result, lanes,
      Operation{}(registers.predicate(step.sources[0]), registers.predicate(step.sources[1])));
}

template <bool kInverted>
void move_predicate(Context& context, const Step& step, LaneMask lanes) {
  const LaneMask value = context.registers.predicate(step.sources[0]);
  context.registers.set_predicate(step.result, lanes, kInverted ? ~value : value);
}

Handler predicate_handler(Opcode opcode) {
  switch (opcode) {
    case Opcode::Mov:
      return move_predicate<false>;
    case Opcode::Not:
      return move_predicate<true>;
    case Opcode::And:
      return combine_predicates<std::bit_and<>>;
    case Opcode::Or:
      return combine_predicates<std::bit_or<>>;
    case Opcode::Xor:
      return combine_predicates<std::bit_xor<>>;
    default:
      return nullptr;
  }
}

void pack(Context& context, const Step& step, LaneMask lanes) {
  const std::vector<isa::Operand>& pieces = step.instruction->sources;
  const unsigned width = isa::bits_of(step.instruction->type) / pieces.size();
  Lanes<uint64_t> whole{};
  for (size_t index = 0; index < pieces.size(); ++index) {
    const auto* piece = context.registers.read<uint32_t>(pieces[index]);
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      whole[lane] |= zero_extend(piece[lane], width) << (index * width);
    }
  }
  context.registers.set_lanes(step.result, lanes, [&](unsigned lane) { return whole[lane]; });
}

void unpack(Context& context, const Step& step, LaneMask lanes) {
  const std::vector<isa::Operand>& pieces = step.instruction->results;
  const unsigned width = isa::bits_of(step.instruction->type) / pieces.size();
  Lanes<uint64_t> whole;
  for (const unsigned lane : lanes) {
    whole[lane] = context.registers.lane(step.sources[0], lane);
  }
  for (size_t index = 0; index < pieces.size(); ++index) {
    context.registers.set_lanes(pieces[index], lanes, [&](unsigned lane) {
      return zero_extend(whole[lane] >> (index * width), width);
    });
  }
}

void advance_clock(Context& context, uint64_t cycles) {
  context.warp->idle_cycles += cycles;
  context.latest_cycle = std::max(context.latest_cycle, context.warp->cycle());
}

uint64_t read_clock(Context& context) {
  advance_clock(context, kClockReadCycles);
  return context.warp->cycle();
}

uint64_t read_timer_ns(Context& context) {
  const uint64_t cycle = read_clock(context);
  const uint64_t khz = context.launch.machine.clock_khz;
  return cycle / khz * kNanosecondsPerMillisecond + cycle % khz * kNanosecondsPerMillisecond / khz;
}

/// One of the twelve registers that tell where the block's cluster is, and the block in it.
uint32_t cluster_geometry(const Context& context, Special special) {
  const auto index = static_cast<size_t>(special) - static_cast<size_t>(Special::ClusterX);
  const auto axis = [&](const Dim3& value) {
    return std::array{value.x, value.y, value.z}[index % 3];
  };
  const uint32_t block = axis(context.block->position);
  const uint32_t size = axis(context.launch.cluster_size());
  return std::array{block / size, axis(context.launch.shape.grid) / size, block % size,
                    size}[index / 3];
}

/// A special register that is the same in all lanes.
uint64_t warp_special(Context& context, Special special) {
  const Launch& launch = context.launch;
  // clang-format off
  switch (special) {
    case Special::Warp:               return context.warp->index;
    case Special::WarpCount:          return launch.machine.warps_per_sm;
    case Special::Sm:                 return context.block->index % launch.machine.sm_count;
    case Special::SmCount:            return launch.machine.sm_count;
    case Special::GridId:             return launch.grid_id;
    case Special::Clock:              return read_clock(context);
    case Special::ClockHigh:          return read_clock(context) >> 32;
    case Special::Timer:              return read_timer_ns(context);
    case Special::TimerHigh:          return read_timer_ns(context) >> 32;
    case Special::DynamicSharedBytes: return launch.shape.dynamic_shared_bytes;
    case Special::TotalSharedBytes:   return shared_bytes_of(launch) - isa::SharedLayout::kReservedBytes;
    case Special::ClusterRank:        return context.block->rank;
    case Special::ClusterBlocks:      return launch.cluster_blocks();
    case Special::IsExplicitCluster:  return launch.cluster ? 1 : 0;
    case Special::WorkspaceHigh:      return launch.workspace >> 32;
    case Special::WorkspaceLow:       return zero_extend(launch.workspace, 32);
    case Special::FrameBase:          return context.frame->base;
    default:                          return cluster_geometry(context, special);
  }
  // clang-format on
}

uint32_t lane_special(Special special, unsigned lane) {
  // clang-format off
  switch (special) {
    case Special::LanesEq: return LaneMask::only(lane).bits();
    case Special::LanesLt: return LaneMask::below(lane).bits();
    case Special::LanesLe: return LaneMask::below(lane + 1).bits();
    case Special::LanesGt: return ~LaneMask::below(lane + 1).bits();
    case Special::LanesGe: return ~LaneMask::below(lane).bits();
    default:               return lane;
  }
  // clang-format on
}

void read_lane_special(Context& context, const Step& step, LaneMask lanes) {
  const Special special = step.instruction->special;
  context.registers.set_lanes(step.result, lanes,
                              [&](unsigned lane) { return lane_special(special, lane); });
}

void read_warp_special(Context& context, const Step& step, LaneMask lanes) {
  const uint64_t value = warp_special(context, step.instruction->special);
  context.registers.set_lanes(step.result, lanes, [&](unsigned) { return value; });
}

Handler special_handler(Special special) {
  if (special >= Special::Lane && special <= Special::LanesGe) {
    return read_lane_special;
  }
  return special >= Special::Warp ? read_warp_special : nullptr;
}

void active_mask(Context& context, const Step& step, LaneMask lanes) {
  context.registers.set_lanes(step.result, lanes, [&](unsigned) { return lanes.bits(); });
}

void is_space(Context& context, const Step& step, LaneMask lanes) {
  context.registers.set_lanes(step.result, lanes, [&](unsigned lane) {
    const uint64_t address = context.registers.lane(step.sources[0], lane) + step.displacement;
    const bool is_remote =
        isa::SharedLayout::rank_at(address - window_of(isa::Space::Shared)).has_value();
    return space_of(address) == step.instruction->space &&
                   (!is_remote || step.instruction->has(isa::Flag::OfCluster))
               ? 1U
               : 0U;
  });
}

/// What a shared address, which may be generic, has on top of the one in its space.
uint64_t window_in(const Step& step) {
  return step.instruction->space == isa::Space::Generic ? window_of(isa::Space::Shared) : 0;
}

void map_to_block(Context& context, const Step& step, LaneMask lanes) {
  context.registers.set_lanes(step.result, lanes, [&](unsigned lane) {
    const uint64_t own =
        context.registers.lane(step.sources[0], lane) % isa::SharedLayout::kBlockSpan;
    const uint32_t rank = context.registers.lane(step.sources[1], lane);
    return window_in(step) +
           (rank == context.block->rank ? own : isa::SharedLayout::in_block(rank, own));
  });
}

void block_of(Context& context, const Step& step, LaneMask lanes) {
  context.registers.set_lanes(step.result, lanes, [&](unsigned lane) {
    const uint64_t address = context.registers.lane(step.sources[0], lane) - window_in(step);
    return isa::SharedLayout::rank_at(address).value_or(context.block->rank);
  });
}

void arrive_for_cluster(Context& context, const Step& step, LaneMask lanes) {
  context.warp->arrived_for_cluster |= lanes;
  context.sync_observers.raise(&events::WarpObserver::on_cluster_arrival, step.pc, lanes);
}

void no_policy(Context& context, const Step& step, LaneMask lanes) {
  context.registers.set_lanes(step.result, lanes, [](unsigned) { return 0U; });
}

void sleep(Context& context, const Step& step, LaneMask lanes) {
  const uint64_t ns =
      std::min(context.registers.lane(step.sources[0], lanes.first()), kLongestSleepNs);
  advance_clock(context, ns * context.launch.machine.clock_khz / kNanosecondsPerMillisecond);
}

/// Other blocks run on other host threads, so the host's own ordering has to hold too.
void fence(Context& context, const Step& step, LaneMask lanes) {
  context.sync_observers.raise(&events::WarpObserver::on_fence, step.pc, lanes);
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

/// For a hint, which changes no result.
void pass(Context& /*context*/, const Step& /*step*/, LaneMask /*lanes*/) {}

}  // namespace

Handler move_handler(const isa::Instruction& instruction) {
  if (instruction.type == isa::Type::Pred && instruction.opcode != Opcode::ReadSpecial) {
    return predicate_handler(instruction.opcode);
  }
  // clang-format off
  switch (instruction.opcode) {
    case Opcode::Pack:           return pack;
    case Opcode::Unpack:         return unpack;
    case Opcode::ReadSpecial:    return special_handler(instruction.special);
    case Opcode::ActiveMask:     return active_mask;
    case Opcode::IsSpace:        return is_space;
    case Opcode::MapToBlock:     return map_to_block;
    case Opcode::BlockOf:        return block_of;
    case Opcode::ClusterArrive:  return arrive_for_cluster;
    case Opcode::Sleep:          return sleep;
    case Opcode::Fence:          return fence;
    case Opcode::CachePolicy:    return no_policy;
    case Opcode::ProxyFence:
    case Opcode::GridDependency:
    case Opcode::CacheAdvice:
    case Opcode::Prefetch:       return pass;
    default:                     return nullptr;
  }
  // clang-format on
}

}  // namespace warpsim::exec
