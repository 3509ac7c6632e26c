#include "sim/lower/reach.h"

#include <algorithm>
#include <map>
#include <utility>

namespace warpsim::lower {
namespace {

class ReachFinder {
 public:
  explicit ReachFinder(const ptx::Module& module) : module_(module) {}

  Reach find(const ptx::Function& kernel) {
    add(kernel);
    // Visiting a function may append others.
    for (size_t visited = 0; visited < reach_.functions.size();) {
      visit(reach_.functions[visited++].body);
    }
    for (const auto& [offset, variable] : shared_by_place_) {
      reach_.shared_variables.push_back(variable);
    }
    return std::move(reach_);
  }

 private:
  uint32_t add(const ptx::Function& function) {
    const auto [entry, is_new] = reach_.index_of.try_emplace(&function, reach_.functions.size());
    if (is_new) {
      reach_.functions.push_back(
          {&function, function.body ? module_.parse_body(function) : ptx::Body{}});
    }
    return entry->second;
  }

  void visit(const ptx::Body& body) {
    for (const ptx::Scope& scope : body.scopes) {
      for (const ptx::Variable& variable : scope.variables) {
        note_if_shared(&variable);
      }
    }
    for (const ptx::Instruction& instruction : body.instructions) {
      if (instruction.mnemonic.starts_with("call")) {
        visit_call(instruction);
      }
      for (const ptx::Operand& operand : instruction.operands) {
        visit(operand);
      }
    }
  }

  void visit(const ptx::Operand& operand) {
    note_if_shared(module_.find_variable(operand.name));
    for (const ptx::Operand& part : operand.parts) {
      visit(part);
    }
  }

  void visit_call(const ptx::Instruction& call) {
    const auto callee =
        std::ranges::find(call.operands, ptx::Operand::Kind::Name, &ptx::Operand::kind);
    if (callee == call.operands.end()) {
      return;
    }
    if (const ptx::Function* function = module_.find_function(callee->name)) {
      if (!function->is_kernel) {
        add(*function);
      }
    } else if (reach_.indirect_callees.empty()) {
      for (const ptx::Function* candidate : module_.address_taken_functions()) {
        reach_.indirect_callees.push_back(add(*candidate));
      }
    }
  }

  void note_if_shared(const ptx::Variable* variable) {
    if (variable != nullptr && variable->space == ptx::StateSpace::Shared) {
      shared_by_place_.emplace(variable->position.offset, variable);
    }
  }

  const ptx::Module& module_;
  Reach reach_;
  std::map<size_t, const ptx::Variable*> shared_by_place_;
};

}  // namespace

Reach find_reach(const ptx::Module& module, const ptx::Function& kernel) {
  return ReachFinder(module).find(kernel);
}

}  // namespace warpsim::lower
