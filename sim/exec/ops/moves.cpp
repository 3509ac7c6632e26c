// Instructions that move values without vectors: predicate logic, packing, address spaces, fences
// and hints.
#include <atomic>
#include <functional>

#include "shared/support/bits.h"
#include "sim/exec/address_spaces.h"
#include "sim/exec/ops/handlers.h"

namespace warpsim::exec {
namespace {

using isa::Opcode;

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

void active_mask(Context& context, const Step& step, LaneMask lanes) {
  context.registers.set_lanes(step.result, lanes, [&](unsigned) { return lanes.bits(); });
}

bool is_in_space(const Context& context, const isa::Instruction& test, uint64_t generic) {
  using isa::Space;
  const bool is_constant = context.code.program.constant_space.has_generic(generic);
  const Space space = is_constant ? Space::Constant : space_of(generic);
  const bool is_remote = isa::SharedLayout::rank_at(generic - window_of(Space::Shared)).has_value();
  // On a GPU, the parameters' window lies inside the global one.
  return (space == test.space ||
          (space == Space::KernelParameter && test.space == Space::Global)) &&
         (!is_remote || test.has(isa::Flag::OfCluster));
}

void is_space(Context& context, const Step& step, LaneMask lanes) {
  context.registers.set_lanes(step.result, lanes, [&](unsigned lane) {
    const uint64_t address = context.registers.lane(step.sources[0], lane) + step.displacement;
    return is_in_space(context, *step.instruction, address) ? 1U : 0U;
  });
}

void convert_constant_address(Context& context, const Step& step, LaneMask lanes) {
  const isa::ConstantSpace& space = context.code.program.constant_space;
  context.registers.set_lanes(step.result, lanes, [&](unsigned lane) {
    const uint64_t address = context.registers.lane(step.sources[0], lane);
    return step.instruction->opcode == Opcode::ToGeneric ? space.to_generic(address)
                                                         : space.from_generic(address);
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

/// Other blocks run on other host threads, so the host's own ordering has to hold too.
void fence(Context& context, const Step& step, LaneMask lanes) {
  context.sync_observers.raise(&events::WarpObserver::on_fence, step.pc, lanes);
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

/// For a hint, which changes no result.
void pass(Context& /*context*/, const Step& /*step*/, LaneMask /*lanes*/) {}

}  // namespace

Handler move_handler(const isa::Instruction& instruction) {
  if (instruction.type == isa::Type::Pred) {
    return predicate_handler(instruction.opcode);
  }
  // clang-format off
  switch (instruction.opcode) {
    case Opcode::Pack:           return pack;
    case Opcode::Unpack:         return unpack;
    case Opcode::ActiveMask:     return active_mask;
    case Opcode::IsSpace:        return is_space;
    case Opcode::MapToBlock:     return map_to_block;
    case Opcode::BlockOf:        return block_of;
    case Opcode::ClusterArrive:  return arrive_for_cluster;
    case Opcode::Fence:          return fence;
    case Opcode::ToGeneric:
    case Opcode::FromGeneric:    return isa::bits_of(instruction.type) == 64 ? convert_constant_address : nullptr;
    case Opcode::CachePolicy:
    case Opcode::RangePolicy:
    case Opcode::GivenPolicy:    return no_policy;
    case Opcode::MonitorEvent:
    case Opcode::RegisterLimit:
    case Opcode::ProxyFence:
    case Opcode::GridDependency:
    case Opcode::WarpgroupFence:
    case Opcode::TensorPrefetch:
    case Opcode::CacheAdvice:
    case Opcode::Prefetch:       return pass;
    default:                     return nullptr;
  }
  // clang-format on
}

}  // namespace warpsim::exec
