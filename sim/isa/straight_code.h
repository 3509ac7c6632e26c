// Cuts a program into runs of instructions that control enters only at their first.
#pragma once

#include <vector>

#include "sim/isa/program.h"

namespace warpsim::isa {

/// Marks each Pc at which a run starts, and the one past the last. `ends_run(instruction)` says
/// what else than a jump's target cuts the code; it must hold for all of Unit::Control.
template <class EndsRun>
std::vector<bool> run_starts(const Program& program, EndsRun ends_run) {
  std::vector<bool> starts(program.code.size() + 1, false);
  starts.back() = true;
  for (const Function& function : program.functions) {
    starts[function.entry] = true;
  }
  for (const std::vector<Pc>& table : program.branch_tables) {
    for (const Pc target : table) {
      starts[target] = true;
    }
  }
  for (Pc pc = 0; pc < program.code.size(); ++pc) {
    const Instruction& instruction = program.code[pc];
    if (ends_run(instruction)) {
      starts[pc + 1] = true;
    }
    if (instruction.opcode == Opcode::Branch) {
      starts[instruction.target] = true;
    }
  }
  return starts;
}

}  // namespace warpsim::isa
