#include "sim/listing/mapping.h"

#include <algorithm>
#include <map>
#include <utility>

namespace warpsim::listing {
namespace {

using isa::Opcode;

bool is_same_access(const isa::Instruction& written, const Instruction& made) {
  const Kind kind = written.opcode == Opcode::Load    ? Kind::Load
                    : written.opcode == Opcode::Store ? Kind::Store
                                                      : Kind::Atomic;
  const std::optional<MemorySpace> space = made.mnemonic.space;
  if (made.kind() != kind || made.guard == "!PT") {
    return false;
  }
  switch (written.space) {
    case isa::Space::Global:
      return space.value_or(MemorySpace::Global) == MemorySpace::Global;
    case isa::Space::Shared:
      return space.value_or(MemorySpace::Shared) == MemorySpace::Shared;
    case isa::Space::Local:
      return space.value_or(MemorySpace::Local) == MemorySpace::Local;
    case isa::Space::Constant:
      return space == MemorySpace::Constant;
    default:
      // Local memory at a fixed place of the stack would be a spill.
      return space != MemorySpace::Constant && made.operands.find("[R1+") == std::string::npos &&
             made.operands.find("[R1]") == std::string::npos;
  }
}

/// Whether ptxas makes a sequence of it, with one special function or one call at its heart.
bool is_sequence(const isa::Instruction& written) {
  return written.unit() == isa::Unit::Special || written.opcode == Opcode::Div ||
         written.opcode == Opcode::Rem;
}

/// Whether `made` is the kind of instruction that does the work of `written`.
bool does_work_of(const isa::Instruction& written, const Instruction& made) {
  const Kind kind = made.kind();
  if (is_access(written)) {
    return is_same_access(written, made);
  }
  if (is_sequence(written)) {
    return kind == Kind::SpecialFunction || (kind == Kind::Call && isa::is_integer(written.type));
  }
  switch (written.opcode) {
    case Opcode::Branch:
    case Opcode::BranchTable:
    case Opcode::Exit:
    case Opcode::Return:
      return kind >= Kind::Branch && kind != Kind::Call;
    case Opcode::Call:
      return kind == Kind::Call;
    case Opcode::WarpSync:
      return kind == Kind::WarpSync;
    case Opcode::Add:
    case Opcode::Sub:
    case Opcode::Mul:
    case Opcode::Fma:
      if (isa::is_float(written.type)) {
        return made.mnemonic.is_float_arithmetic();
      }
      break;
    case Opcode::Mov:
      return kind == Kind::Move;
    default:
      break;
  }
  if ((written.unit() == isa::Unit::Barrier && written.opcode != Opcode::WarpgroupWait) ||
      written.unit() == isa::Unit::Collective) {
    return kind == Kind::Barrier || kind == Kind::Collective;
  }
  // The upper half of a 64-bit operation is no second copy.
  return (kind == Kind::Other || made.mnemonic.is_float_arithmetic()) && !made.has("X") &&
         !made.has("EX");
}

}  // namespace

bool is_atomic(const isa::Instruction& instruction) {
  return instruction.opcode == Opcode::Atomic || instruction.opcode == Opcode::Reduce;
}

bool is_access(const isa::Instruction& instruction) {
  return (instruction.opcode == Opcode::Load || instruction.opcode == Opcode::Store ||
          is_atomic(instruction)) &&
         instruction.space != isa::Space::KernelParameter &&
         instruction.space != isa::Space::CallParameter;
}

Mapping::Mapping(const isa::Program& program, Code code)
    : program_(program), code_(std::move(code)), made_from_(program.code.size()) {
  find_first_copies();
  find_origins();
  cut_retry_loops();
  list_reachable();
}

void Mapping::find_first_copies() {
  std::map<std::string_view, isa::Pc> entries;
  for (const isa::Function& function : program_.functions) {
    const isa::Pc entry = entries.try_emplace(function.name, function.entry).first->second;
    for (isa::Pc pc = function.entry; pc < function.end; ++pc) {
      first_copies_.push_back(entry + (pc - function.entry));
    }
  }
}

void Mapping::find_origins() {
  // Inline PTX often has several instructions on one line.
  std::map<uint32_t, std::vector<isa::Pc>> by_line;
  for (isa::Pc pc = 0; pc < program_.code.size(); ++pc) {
    if (first_copies_[pc] == pc && !program_.code[pc].synthetic) {
      by_line[program_.origin_at(pc).ptx_line].push_back(pc);
    }
  }
  // ptxas's subroutines go with the first instruction that calls them.
  std::map<BlockId, isa::Pc> callers;
  isa::Pc origin = 0;
  for (Index index = 0; index < code_.instructions.size(); ++index) {
    const Instruction& made = code_.instructions[index];
    const Block& block = code_.blocks[made.block];
    if (const auto line = by_line.lower_bound(made.ptx_line);
        made.ptx_line != 0 && line != by_line.end()) {
      const auto fitting = std::ranges::find_if(
          line->second, [&](isa::Pc pc) { return does_work_of(program_.code[pc], made); });
      origin = fitting == line->second.end() ? line->second.front() : *fitting;
    } else if (index == block.first && callers.contains(made.block)) {
      origin = callers[made.block];
    }
    origins_.push_back(origin);
    if (index + 1 == block.end && block.callees.size() == 1) {
      callers.try_emplace(block.callees.front(), origin);
    }
  }
}

void Mapping::cut_retry_loops() {
  for (BlockId id = 0; id < code_.blocks.size(); ++id) {
    std::vector<BlockId>& successors = code_.blocks[id].successors;
    const isa::Pc origin = origins_[code_.blocks[id].end - 1];
    if (successors.size() == 2 && successors.back() <= id && is_atomic(program_.code[origin]) &&
        origins_[code_.blocks[successors.back()].first] == origin) {
      retry_loops_.push_back({successors.back(), id, origin});
      successors.pop_back();
    }
  }
}

void Mapping::list_reachable() {
  std::vector<bool> reached(code_.blocks.size());
  for (std::vector<BlockId> pending = {0}; !pending.empty();) {
    const BlockId id = pending.back();
    pending.pop_back();
    if (!reached[id]) {
      reached[id] = true;
      const Block& block = code_.blocks[id];
      pending.insert(pending.end(), block.successors.begin(), block.successors.end());
      pending.insert(pending.end(), block.callees.begin(), block.callees.end());
    }
  }
  for (Index index = 0; index < code_.instructions.size(); ++index) {
    const Instruction& made = code_.instructions[index];
    if (reached[made.block] && made.ptx_line == program_.origin_at(origins_[index]).ptx_line) {
      made_from_[origins_[index]].push_back(index);
    }
  }
}

std::vector<Index> Mapping::counterparts_of(isa::Pc pc) const {
  const isa::Instruction& written = program_.code[pc];
  std::vector<Index> counterparts = made_from(pc);
  std::erase_if(counterparts, [&](Index index) {
    const Instruction& made = code_.instructions[index];
    const bool is_conditional = written.guard.present() || written.opcode == Opcode::BranchTable;
    return !does_work_of(written, made) ||
           (written.unit() == isa::Unit::Control && written.opcode != Opcode::Call &&
            is_conditional != code_.forks(made.block));
  });
  return counterparts;
}

bool Mapping::is_spill(Index index) const {
  const Instruction& made = code_.instructions[index];
  const isa::Instruction& written = program_.code[origins_[index]];
  // A GPU passes large parameters in the stack, which for the PTX is no local memory either.
  return made.mnemonic.space == MemorySpace::Local &&
         !(is_access(written) && is_same_access(written, made));
}

/// Its guard then picks that lane, and so was computed for an atomic, not for a branch.
bool Mapping::is_merged_atomic(Index index) const {
  const Instruction& made = code_.instructions[index];
  if (made.kind() != Kind::Atomic || !made.guard.starts_with('P')) {
    return false;
  }
  for (Index earlier = index; earlier-- > 0;) {
    if (code_.instructions[earlier].operands.starts_with(made.guard + ",")) {
      return is_atomic(program_.code[origins_[earlier]]);
    }
  }
  return false;
}

}  // namespace warpsim::listing
