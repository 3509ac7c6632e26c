// The first pass: which functions and shared arrays of its module a kernel can reach.
#pragma once

#include <cstdint>
#include <deque>
#include <unordered_map>
#include <vector>

#include "sim/ptx/module.h"

namespace warpsim::lower {

struct Reach {
  struct Function {
    const ptx::Function* head = nullptr;
    /// Empty for a function that is only declared.
    ptx::Body body;
  };

  /// The kernel comes first.
  std::deque<Function> functions;
  std::unordered_map<const ptx::Function*, uint32_t> index_of;
  /// Indices of the functions that an indirect call might mean; none without such a call.
  std::vector<uint32_t> indirect_callees;
  /// In the order of their declarations.
  std::vector<const ptx::Variable*> shared_variables;
};

Reach find_reach(const ptx::Module& module, const ptx::Function& kernel);

}  // namespace warpsim::lower
