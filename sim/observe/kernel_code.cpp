#include "sim/observe/kernel_code.h"

#include <algorithm>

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

/// gcc links the device's libc, libm and libgomp, whose sources the user does not have. What has
/// not taken the line of a call to it has none.
void drop_library_lines(KernelCode& code) {
  for (CodeInstruction& listed : code.instructions) {
    listed.line = listed.in_library ? 0 : listed.line;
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
    drop_library_lines(code);
  }
  return code;
}

}  // namespace warpsim::observe
