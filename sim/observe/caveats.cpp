#include "sim/observe/caveats.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <tuple>

namespace warpsim::observe {
namespace {

using isa::Instruction;
using isa::Opcode;
using isa::Pc;

/// nvcc unrolls a small counted loop so many times, and leaves it to ptxas to go further.
constexpr unsigned kUnrollFactor = 4;

std::span<const Instruction> code_in(const isa::Program& program, CodeRange range) {
  return std::span(program.code).subspan(range.first, range.end - range.first);
}

/// The registers whose values come from some source, as code is followed from top to bottom.
class Dependents {
 public:
  bool has(const isa::Operand& operand) const {
    return operand.is_register() && registers_.contains(operand.offset);
  }

  void follow(const Instruction& instruction, bool is_source) {
    const bool depends =
        is_source || has(instruction.guard) ||
        std::ranges::any_of(instruction.sources, [&](const auto& source) { return has(source); });
    for (const isa::Operand& result : instruction.results) {
      if (depends) {
        registers_.insert(result.offset);
      } else if (!instruction.guard.present()) {
        registers_.erase(result.offset);
      }
    }
  }

 private:
  std::set<uint32_t> registers_;
};

bool is_call(const Instruction& instruction) { return instruction.opcode == Opcode::Call; }

bool reads_call_parameter(const Instruction& instruction) {
  return instruction.opcode == Opcode::Load && instruction.space == isa::Space::CallParameter;
}

/// Whether it is meant to see what other threads write meanwhile.
bool is_strong_read(const Instruction& instruction) {
  return instruction.opcode == Opcode::Atomic ||
         (instruction.opcode == Opcode::Load && instruction.order != isa::Order::Weak);
}

/// The code of all functions but the kernel.
std::vector<CodeRange> callees_of(const isa::Program& program) {
  std::vector<CodeRange> ranges;
  for (const isa::Function& function : std::span(program.functions).subspan(1)) {
    ranges.push_back({function.entry, function.end});
  }
  return ranges;
}

bool calls_strong_read(const isa::Program& program, CodeRange range) {
  return std::ranges::any_of(code_in(program, range), is_call) &&
         std::ranges::any_of(callees_of(program), [&](CodeRange callee) {
           return std::ranges::any_of(code_in(program, callee), is_strong_read);
         });
}

/// Whether a strong read decides when the loop ends, as in a spin lock or a compare-and-swap loop.
bool polls(const isa::Program& program, CodeRange loop) {
  const bool through_calls = calls_strong_read(program, loop);
  Dependents read;
  // What one round reads may be tested at the head of the next.
  for (int round = 0; round < 2; ++round) {
    // Up to here, the read decides whether the code runs at all.
    Pc decided_until = 0;
    for (Pc pc = loop.first; pc < loop.end; ++pc) {
      const Instruction& instruction = program.code[pc];
      const bool decided = pc < decided_until;
      if (instruction.unit() == isa::Unit::Control && !is_call(instruction) &&
          (decided || read.has(instruction.guard))) {
        const bool stays = instruction.opcode == Opcode::Branch &&
                           instruction.target != loop.first && loop.contains(instruction.target);
        if (!stays) {
          return true;
        }
        decided_until = std::max(decided_until, instruction.target);
      }
      const bool sets_flag =
          decided && instruction.opcode == Opcode::Mov &&
          std::ranges::all_of(instruction.sources, [](const isa::Operand& source) {
            return source.bank == isa::Bank::Constants;
          });
      read.follow(instruction, is_strong_read(instruction) || sets_flag ||
                                   (through_calls && reads_call_parameter(instruction)));
    }
  }
  return false;
}

/// Whether the loop's body is straight code with several copies of one access of the source.
bool is_unrolled(const isa::Program& program, CodeRange loop) {
  std::map<std::tuple<Opcode, isa::Space, uint32_t, uint32_t, uint32_t>, unsigned> copies;
  unsigned most = 0;
  for (const Instruction& instruction : code_in(program, {loop.first, loop.end - 1})) {
    if (instruction.unit() == isa::Unit::Control) {
      return false;
    }
    if (instruction.unit() == isa::Unit::Memory) {
      const isa::Origin& origin = program.origins[instruction.origin];
      most = std::max(most, ++copies[{instruction.opcode, instruction.space, origin.file,
                                      origin.line, origin.column}]);
    }
  }
  return most >= kUnrollFactor;
}

bool calls_itself(const isa::Program& program, uint32_t start) {
  std::set<uint32_t> reached;
  std::vector<uint32_t> open = {start};
  while (!open.empty()) {
    const isa::Function& function = program.functions[open.back()];
    open.pop_back();
    for (const Instruction& instruction : code_in(program, {function.entry, function.end})) {
      const auto callee =
          is_call(instruction) ? program.calls[instruction.target].callee : std::nullopt;
      if (callee && reached.insert(*callee).second) {
        open.push_back(*callee);
      }
    }
  }
  return reached.contains(start);
}

/// All that can run once the kernel has made a call.
std::vector<CodeRange> from_first_call(const isa::Program& program) {
  const isa::Function& kernel = program.kernel();
  const auto code = code_in(program, {kernel.entry, kernel.end});
  const auto before = static_cast<Pc>(std::ranges::find_if(code, is_call) - code.begin());
  std::vector<CodeRange> ranges = callees_of(program);
  ranges.push_back({kernel.entry + before, kernel.end});
  return ranges;
}

bool may_differ_by_lane(const Instruction& instruction) {
  using enum isa::Special;
  const isa::Special special = instruction.special;
  return (special >= ThreadX && special <= ThreadZ) || (special >= Lane && special <= LanesGe) ||
         instruction.opcode == Opcode::Atomic || reads_call_parameter(instruction);
}

/// Whether the lanes' operands can be combined first without changing the result.
bool can_be_combined(const Instruction& instruction) {
  return (instruction.opcode == Opcode::Atomic || instruction.opcode == Opcode::Reduce) &&
         instruction.combine >= isa::Combine::And && instruction.combine <= isa::Combine::Max &&
         !isa::is_float(instruction.type);
}

/// ptxas merges an atomic only where it can tell that all lanes have the same address.
void add_mergeable(const isa::Program& program, CodeRange function, std::vector<Pc>& mergeable) {
  if (std::ranges::none_of(code_in(program, function), can_be_combined)) {
    return;
  }
  Dependents by_lane;
  for (Pc pc = function.first; pc < function.end; ++pc) {
    const Instruction& instruction = program.code[pc];
    if (can_be_combined(instruction) && !by_lane.has(instruction.sources[0])) {
      mergeable.push_back(pc);
    }
    by_lane.follow(instruction, may_differ_by_lane(instruction));
  }
}

/// Whether the lanes of each request met at one address, and there were several.
bool all_lanes_meet(const AccessCounts& atomic) {
  const Traffic all = atomic.total();
  return all.lanes > all.requests && all.transactions == all.lanes && all.lines == all.requests;
}

}  // namespace

CaveatFinder::CaveatFinder(const isa::Program& program) {
  for (uint32_t index = 0; index < program.functions.size(); ++index) {
    const CodeRange function{program.functions[index].entry, program.functions[index].end};
    for (Pc pc = function.first; pc < function.end; ++pc) {
      if (program.closes_loop(pc)) {
        study_loop(program, {program.code[pc].target, pc + 1}, function);
      }
    }
    if (calls_itself(program, index)) {
      suspects_.push_back({CaveatReason::Recursion, function, true, from_first_call(program)});
    }
    add_mergeable(program, function, mergeable_);
  }
  std::ranges::sort(mergeable_);
}

void CaveatFinder::study_loop(const isa::Program& program, CodeRange loop, CodeRange function) {
  if (polls(program, loop)) {
    std::vector<CodeRange> affected;
    if (std::ranges::any_of(code_in(program, loop), is_call)) {
      affected = callees_of(program);
    }
    affected.push_back(loop);
    suspects_.push_back({CaveatReason::Polling, loop, false, std::move(affected)});
    // Lanes that leave such a loop apart are not made to wait for each other.
    suspects_.push_back({CaveatReason::Polling, loop, true, {{loop.end, function.end}}});
  } else if (is_unrolled(program, loop)) {
    suspects_.push_back({CaveatReason::UnrolledLoop, loop, true, {loop}});
  }
}

std::vector<Caveat> CaveatFinder::caveats_of(const KernelCounts& counts) const {
  std::set<Caveat> found;
  for (const Suspect& suspect : suspects_) {
    const bool mattered = std::ranges::any_of(counts.instructions, [&](const auto& ran) {
      return suspect.code.contains(ran.instruction) &&
             (suspect.needs_split ? ran.splits : ran.executions) != 0;
    });
    if (!mattered) {
      continue;
    }
    for (const AccessCounts& access : counts.accesses) {
      if (std::ranges::any_of(suspect.affected, [&](CodeRange range) {
            return range.contains(access.instruction);
          })) {
        found.insert({suspect.reason, access.space, access.operation});
      }
    }
  }
  for (const AccessCounts& access : counts.accesses) {
    if (access.operation == MemoryOperation::Atomic && access.space == MemorySpace::Shared) {
      found.insert({CaveatReason::SharedAtomics, access.space, access.operation});
    } else if (std::ranges::binary_search(mergeable_, access.instruction) &&
               all_lanes_meet(access)) {
      found.insert({CaveatReason::MergedAtomics, access.space, access.operation});
    }
  }
  return {found.begin(), found.end()};
}

}  // namespace warpsim::observe
