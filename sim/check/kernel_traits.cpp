#include "sim/check/kernel_traits.h"

#include <algorithm>
#include <optional>

namespace warpsim::check {
namespace {

using isa::Opcode;

bool is_full_mask(const isa::Program& program, isa::Operand mask) {
  return !mask.is_register() && LaneMask(program.literal(mask)).full();
}

Distance partial_sync_of(const isa::Program& program, const isa::Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  if (opcode == Opcode::Fence || opcode == Opcode::ClusterArrive ||
      opcode == Opcode::MbarrierInit || instruction.order >= isa::Order::Release) {
    return Distance::Block;
  }
  if (instruction.has_thread_count()) {
    return Distance::Warp;
  }
  return instruction.unit() == isa::Unit::Collective &&
                 !is_full_mask(program, instruction.sources.back())
             ? Distance::Lane
             : Distance::None;
}

/// Whether a volatile read lies in a loop, or in a function that a loop might call.
bool may_poll(const isa::Program& program) {
  std::optional<isa::Pc> last_read;
  bool loops = false;
  for (isa::Pc pc = 0; pc < program.code.size(); ++pc) {
    const isa::Instruction& instruction = program.code[pc];
    if (instruction.opcode == Opcode::Load && instruction.order == isa::Order::Volatile) {
      last_read = pc;
    } else if (program.closes_loop(pc)) {
      loops = true;
      if (last_read >= instruction.target) {
        return true;
      }
    }
  }
  return loops && last_read >= program.kernel().end;
}

}  // namespace

KernelTraits traits_of(const isa::Program& program) {
  KernelTraits traits{.may_signal = may_poll(program)};
  for (isa::Pc pc = 0; pc < program.code.size(); ++pc) {
    const isa::Instruction& instruction = program.code[pc];
    traits.partial_sync = std::max(traits.partial_sync, partial_sync_of(program, instruction));
    traits.may_signal |=
        instruction.opcode == Opcode::Fence || instruction.order > isa::Order::Volatile;
    if (instruction.combine == isa::Combine::Cas) {
      // A function can be called from anywhere.
      traits.swaps_end = pc < program.kernel().end ? pc + 1 : program.code.size();
    }
  }
  return traits;
}

}  // namespace warpsim::check
