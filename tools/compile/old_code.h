// Code and flags from the time of older toolkits: what can be carried over, and what to say of the
// rest.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tools/compile/nvcc_flags.h"
#include "tools/compile/toolkit.h"

namespace warpsim::compile {

struct Adaptation {
  NvccFlags flags;
  /// Whole sentences on what the user could not have expected.
  std::vector<std::string> changes;
};

/// for_simulation(), after architectures that the toolkit refuses have made way for `architecture`.
/// Calls that were only renamed get their old names back.
Adaptation adapt(NvccFlags flags, uint32_t architecture, const Toolkit& toolkit);

/// A sentence on the renamed calls that these files use; empty if they use none.
std::string note_renamed_calls(const std::vector<std::string>& files);

/// The way out for what nvcc's complaints show to be removed or closed; empty if there is nothing.
std::string remedy_for(std::string_view complaints);

}  // namespace warpsim::compile
