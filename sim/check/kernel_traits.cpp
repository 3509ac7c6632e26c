#include "sim/check/kernel_traits.h"

#include <algorithm>
#include <vector>

#include "shared/support/directive.h"
#include "shared/support/triton_names.h"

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
  if (instruction.has_thread_count() || opcode == Opcode::WarpgroupWait) {
    return Distance::Warp;
  }
  return opcode == Opcode::WarpSync && !is_full_mask(program, instruction.sources.back())
             ? Distance::Lane
             : Distance::None;
}

/// Whether a thread goes on with what an atomic access found in global memory.
bool uses_global_atomics(const isa::Program& program) {
  std::vector<bool> holds_result;
  for (const isa::Instruction& access : program.code) {
    if (access.is_strong_read() && access.order != isa::Order::Volatile &&
        access.space != isa::Space::Shared) {
      holds_result.resize(program.registers.size());
      for (const isa::Operand& result : access.results) {
        if (result.is_register()) {
          holds_result[result.index] = true;
        }
      }
    }
  }
  bool is_used = false;
  for (size_t pc = 0; !holds_result.empty() && pc < program.code.size(); ++pc) {
    program.code[pc].for_each_read([&](isa::Register index) { is_used |= holds_result[index]; });
  }
  return is_used;
}

bool links_blocks(const isa::Instruction& instruction) {
  return instruction.has(isa::Flag::Polls) || instruction.order > isa::Order::Relaxed ||
         instruction.async_group() == isa::AsyncGroup::BulkStores ||
         instruction.opcode == Opcode::ClusterWait;
}

/// The heap and child launches are shared by all blocks.
bool has_shared_state(const isa::Function& function) {
  return function.external && function.name != "vprintf" && function.name != "__assertfail";
}

std::vector<bool> code_of_libgomp(const isa::Program& program) {
  std::vector<bool> marks(program.code.size());
  for (const isa::Function& function : program.functions) {
    // A copy that a line of the user's calls has that line, and only its name tells.
    bool is_libgomp = !is_outlined_region(function.name) &&
                      (function.name.starts_with("GOMP_") || function.name.starts_with("gomp_") ||
                       function.name.starts_with("omp_"));
    for (isa::Pc pc = function.entry; pc < function.end && !is_libgomp; ++pc) {
      const isa::Origin& origin = program.origin_at(pc);
      is_libgomp = origin.in_library && origin.line != 0 &&
                   program.files[origin.file].find("/libgomp/") != std::string::npos;
    }
    std::fill(marks.begin() + function.entry, marks.begin() + function.end, is_libgomp);
  }
  return marks;
}

}  // namespace

KernelTraits traits_of(const isa::Program& program) {
  KernelTraits traits;
  for (isa::Pc pc = 0; pc < program.code.size(); ++pc) {
    const isa::Instruction& instruction = program.code[pc];
    traits.partial_sync = std::max(traits.partial_sync, partial_sync_of(program, instruction));
    traits.looks_back |= instruction.opcode == Opcode::Load && instruction.has(isa::Flag::Polls) &&
                         program.origin_at(program.kernel().entry).in_algorithm;
    traits.links_blocks |= links_blocks(instruction);
    if (instruction.combine == isa::Combine::Cas) {
      // A function can be called from anywhere.
      traits.swaps_end = pc < program.kernel().end ? pc + 1 : program.code.size();
    }
  }
  traits.repeats_loads = read_triton_name(program.kernel().name).has_value();
  traits.warp_is_thread =
      std::ranges::count(program.functions, kOpenMpEntry, &isa::Function::name) != 0;
  if (traits.warp_is_thread) {
    traits.is_run_time_library = code_of_libgomp(program);
  }
  // Partial synchronization needs overflow tables, which go to the pages that ask first.
  traits.links_blocks = traits.links_blocks || traits.partial_sync != Distance::None ||
                        std::ranges::any_of(program.functions, has_shared_state) ||
                        uses_global_atomics(program);
  return traits;
}

}  // namespace warpsim::check
