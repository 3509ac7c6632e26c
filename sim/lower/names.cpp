#include "sim/lower/names.h"

#include <algorithm>
#include <charconv>
#include <string>

#include "shared/support/bits.h"

namespace warpsim::lower {
namespace {

constexpr uint32_t kSlotAlignment = 4;
constexpr uint64_t kMaxFrameBytes = uint64_t{1} << 30;

}  // namespace

Names::Names(const ptx::Module& module, const ptx::Function& function, const ptx::Body& body,
             isa::Function& lowered)
    : module_(module),
      function_(function),
      body_(body),
      lowered_(lowered),
      scopes_(body.scopes.size()) {
  declare_all();
  lay_out_frame();
}

std::optional<Symbol> Names::find_in(const Scope& scope, std::string_view name) {
  if (const auto entry = scope.variables.find(name); entry != scope.variables.end()) {
    return Symbol{entry->second};
  }
  // A range's own name may end in digits, so try each place where its number could start.
  for (size_t split = name.find_last_not_of("0123456789") + 1; split < name.size(); ++split) {
    const auto entry = scope.ranges.find(name.substr(0, split));
    uint32_t index = 0;
    if (entry != scope.ranges.end() &&
        std::from_chars(name.begin() + split, name.end(), index).ec == std::errc{} &&
        index < entry->second->range) {
      return Symbol{entry->second, index};
    }
  }
  return std::nullopt;
}

std::optional<Symbol> Names::find(std::string_view name, const ptx::Instruction& user) const {
  for (uint32_t scope = user.scope;; scope = body_.scopes[scope].parent) {
    const std::optional<Symbol> symbol = find_in(scopes_[scope], name);
    if (symbol && symbol->variable->position.offset < user.position.offset) {
      const auto members = range_members_.find(symbol->variable);
      return members == range_members_.end() ? *symbol : Symbol{&members->second[symbol->index]};
    }
    if (scope == 0) {
      break;
    }
  }
  if (const std::optional<Symbol> parameter = find_in(parameters_, name)) {
    return parameter;
  }
  const ptx::Variable* variable = module_.find_variable(name);
  return variable != nullptr ? std::optional(Symbol{variable}) : std::nullopt;
}

const ptx::Label* Names::find_label(std::string_view name, uint32_t scope) const {
  const auto& labels = scopes_[scope].labels;
  if (const auto entry = labels.find(name); entry != labels.end()) {
    return entry->second;
  }
  return scope == 0 ? nullptr : find_label(name, body_.scopes[scope].parent);
}

const isa::Slot* Names::slot_of(const ptx::Variable& variable) const {
  const auto entry = slots_.find(&variable);
  return entry == slots_.end() ? nullptr : &entry->second;
}

isa::Slot Names::reserve(uint64_t& end, uint64_t bytes, uint32_t alignment,
                         const ptx::Position& position) {
  const uint64_t offset = round_up(end, alignment);
  end = round_up(offset + bytes, kSlotAlignment);
  if (end > kMaxFrameBytes) {
    module_.fail(position, "The function's variables are larger than any thread's stack.");
  }
  lowered_.frame_bytes = std::max<uint64_t>(lowered_.frame_bytes, end);
  lowered_.frame_alignment = std::max(lowered_.frame_alignment, alignment);
  return {static_cast<uint32_t>(offset), static_cast<uint32_t>(bytes)};
}

void Names::declare(Scope& scope, const ptx::Variable& variable) {
  auto& names = variable.range ? scope.ranges : scope.variables;
  if (!names.emplace(variable.name, &variable).second && variable.name != "_") {
    module_.fail(variable.position, "'" + std::string(variable.name) + "' is declared twice.");
  }
}

void Names::declare_all() {
  for (const auto* list : {&function_.results, &function_.parameters}) {
    for (const ptx::Variable& parameter : *list) {
      declare(parameters_, parameter);
    }
  }
  for (size_t i = 0; i < scopes_.size(); ++i) {
    for (const ptx::Variable& variable : body_.scopes[i].variables) {
      declare(scopes_[i], variable);
    }
    for (const ptx::Label& label : body_.scopes[i].labels) {
      if (!scopes_[i].labels.emplace(label.name, &label).second) {
        module_.fail(label.position,
                     "The label '" + std::string(label.name) + "' is defined twice.");
      }
    }
  }
}

isa::Slot Names::place(uint64_t& end, const ptx::Variable& variable) {
  return slots_[&variable] = reserve(end, variable.bytes, variable.alignment, variable.position);
}

void Names::place_all(uint64_t& end, const ptx::Scope& scope, ptx::StateSpace space) {
  for (const ptx::Variable& variable : scope.variables) {
    if (variable.space != space) {
      continue;
    }
    if (!variable.range) {
      place(end, variable);
      continue;
    }
    ptx::Variable member = variable;
    member.range.reset();
    std::vector<ptx::Variable>& members = range_members_[&variable];
    members.assign(*variable.range, member);
    for (const ptx::Variable& one : members) {
      place(end, one);
    }
  }
}

void Names::lay_out_frame() {
  uint64_t end = 0;
  for (const ptx::Scope& scope : body_.scopes) {
    place_all(end, scope, ptx::StateSpace::Local);
  }
  lowered_.local_bytes = end;
  for (const ptx::Variable& parameter : function_.parameters) {
    lowered_.parameters.push_back(
        function_.is_kernel ? isa::Slot{parameter.offset, static_cast<uint32_t>(parameter.bytes)}
                            : place(end, parameter));
  }
  for (const ptx::Variable& result : function_.results) {
    lowered_.results.push_back(place(end, result));
  }
  // Each call has a scope of its own, so one call's parameters take the room of the last one's.
  for (size_t i = 0; i < scopes_.size(); ++i) {
    scopes_[i].frame_end = i == 0 ? end : scopes_[body_.scopes[i].parent].frame_end;
    place_all(scopes_[i].frame_end, body_.scopes[i], ptx::StateSpace::Parameter);
  }
}

}  // namespace warpsim::lower
