// What a cubin's code can change besides ordinary device memory. Replay cannot undo that.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace warpsim::cuda {

struct ModuleEffects {
  bool has_managed_variables = false;
  /// The functions that may come to call printf, malloc or free, by mangled name.
  std::set<std::string> unrepeatable;
};

/// Throws an Error if the cubin is damaged.
ModuleEffects effects_of(std::string_view cubin);

}  // namespace warpsim::cuda
