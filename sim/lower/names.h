// What the names inside one function mean, scope by scope, and where its frame keeps its variables.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "sim/isa/program.h"
#include "sim/ptx/module.h"

namespace warpsim::lower {

struct Symbol {
  const ptx::Variable* variable = nullptr;
  /// Which register of a range such as %r<8>.
  uint32_t index = 0;
};

class Names {
 public:
  /// Also fills in the frame, the parameters and the results of `lowered`.
  Names(const ptx::Module& module, const ptx::Function& function, const ptx::Body& body,
        isa::Function& lowered);

  /// The variable that `name` means to an instruction, looking as far out as the module.
  std::optional<Symbol> find(std::string_view name, const ptx::Instruction& user) const;
  const ptx::Label* find_label(std::string_view name, uint32_t scope) const;
  /// Null for a variable that is not in the frame.
  const isa::Slot* slot_of(const ptx::Variable& variable) const;

  /// Where the frame is free, for an instruction in this scope.
  uint64_t free_offset(uint32_t scope) const { return scopes_[scope].frame_end; }
  /// Takes room in the frame at or after `end`, and moves `end` past it.
  isa::Slot reserve(uint64_t& end, uint64_t bytes, uint32_t alignment,
                    const ptx::Position& position);

 private:
  struct Scope {
    std::unordered_map<std::string_view, const ptx::Variable*> variables;
    std::unordered_map<std::string_view, const ptx::Variable*> ranges;
    std::unordered_map<std::string_view, const ptx::Label*> labels;
    uint64_t frame_end = 0;
  };

  static std::optional<Symbol> find_in(const Scope& scope, std::string_view name);
  void declare(Scope& scope, const ptx::Variable& variable);
  void declare_all();
  isa::Slot place(uint64_t& end, const ptx::Variable& variable);
  void place_all(uint64_t& end, const ptx::Scope& scope, ptx::StateSpace space);
  void lay_out_frame();

  const ptx::Module& module_;
  const ptx::Function& function_;
  const ptx::Body& body_;
  isa::Function& lowered_;
  Scope parameters_;
  std::vector<Scope> scopes_;
  /// Each parameter of a range such as %P<2>, since each needs a slot.
  std::unordered_map<const ptx::Variable*, std::vector<ptx::Variable>> range_members_;
  std::unordered_map<const ptx::Variable*, isa::Slot> slots_;
};

}  // namespace warpsim::lower
