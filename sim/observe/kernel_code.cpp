#include "sim/observe/kernel_code.h"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "shared/support/directive.h"

namespace warpsim::observe {
namespace {

using isa::Opcode;

/// Whether the select at `pc` chooses between the two values that its condition compared.
bool is_clamp(const isa::Program& program, isa::Pc pc) {
  const std::vector<isa::Operand>& chosen = program.code[pc].sources;
  for (isa::Pc earlier = pc; earlier-- > program.flow.block_at(pc).first;) {
    const isa::Instruction& test = program.code[earlier];
    if (!test.results.empty() && test.results[0] == chosen[2]) {
      return test.opcode == Opcode::Setp && test.sources.size() == 2 &&
             std::is_permutation(test.sources.begin(), test.sources.end(), chosen.begin());
    }
  }
  return false;
}

InstructionKind kind_of(const isa::Program& program, isa::Pc pc) {
  using enum InstructionKind;
  const isa::Instruction& instruction = program.code[pc];
  // clang-format off
  switch (instruction.opcode) {
    case Opcode::Branch:      return Branch;
    case Opcode::BranchTable: return BranchTable;
    case Opcode::Call:        return Call;
    case Opcode::Return:
    case Opcode::Exit:        return Return;
    case Opcode::Trap:        return Trap;
    case Opcode::Selp:        return is_clamp(program, pc) ? Clamp : Other;
    case Opcode::FromGeneric: return instruction.space == isa::Space::Global ? PointerCast : Other;
    default:                  return Other;
  }
  // clang-format on
}

CodeInstruction describe(const isa::Program& program, const isa::Function& function, isa::Pc pc) {
  const isa::Instruction& instruction = program.code[pc];
  const isa::BasicBlock& block = program.flow.block_at(pc);
  CodeInstruction listed;
  if (!instruction.synthetic) {
    const isa::Origin& origin = program.origin_at(pc);
    listed = {origin.ptx, origin.ptx_line, origin.file, origin.line, origin.in_library};
  }
  listed.kind = kind_of(program, pc);
  listed.guarded = instruction.guard.present();
  listed.starts_block = pc == block.first && !program.continues(block);
  if (listed.kind == InstructionKind::Branch) {
    listed.target = instruction.target;
  } else if (listed.kind == InstructionKind::BranchTable) {
    listed.table = program.branch_tables[instruction.target];
    listed.target = listed.table.empty() ? function.end : std::ranges::max(listed.table);
  } else if (listed.kind == InstructionKind::Return) {
    listed.target = function.end;
  }
  return listed;
}

/// For each function, the lines of the user's (as file and line) whose calls may lead to it.
std::vector<std::set<std::pair<uint32_t, uint32_t>>> calling_lines(const isa::Program& program) {
  std::vector<std::set<std::pair<uint32_t, uint32_t>>> lines(program.functions.size());
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (size_t caller = 0; caller < lines.size(); ++caller) {
      for (isa::Pc pc = program.functions[caller].entry; pc < program.functions[caller].end; ++pc) {
        const isa::Instruction& call = program.code[pc];
        if (call.opcode != Opcode::Call || !program.calls[call.target].callee) {
          continue;
        }
        const isa::Origin& origin = program.origin_at(pc);
        const bool is_users = origin.line != 0 && !origin.in_library;
        for (const auto& line :
             is_users ? std::set{std::pair(origin.file, origin.line)} : lines[caller]) {
          has_grown |= lines[*program.calls[call.target].callee].insert(line).second;
        }
      }
    }
  }
  return lines;
}

/// gcc links the device's libc, libm and libgomp as functions, whose sources the user does not
/// have. Their code gets the line that calls it, or none if several do.
void blame_callers(const isa::Program& program, KernelCode& code) {
  const auto lines = calling_lines(program);
  for (size_t index = 0; index < lines.size(); ++index) {
    const auto [file, line] = lines[index].size() == 1 ? *lines[index].begin() : std::pair(0U, 0U);
    for (isa::Pc pc = program.functions[index].entry; pc < program.functions[index].end; ++pc) {
      if (CodeInstruction& listed = code.instructions[pc]; listed.in_library) {
        listed.file = file;
        listed.line = line;
      }
    }
  }
}

}  // namespace

KernelCode code_of(const isa::Program& program) {
  KernelCode code{program.files};
  code.instructions.reserve(program.code.size());
  for (const isa::Function& function : program.functions) {
    for (isa::Pc pc = function.entry; pc < function.end; ++pc) {
      code.instructions.push_back(describe(program, function, pc));
    }
  }
  if (is_outlined_region(program.kernel().name)) {
    blame_callers(program, code);
  }
  return code;
}

}  // namespace warpsim::observe
