// Code and flags from the time of older toolkits: what can be carried over, and what to say of the
// rest.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "shared/process.h"
#include "tools/compile/nvcc_flags.h"
#include "tools/compile/toolkit.h"

namespace warpsim::compile {

struct Adaptation {
  NvccFlags flags;
  /// Whole sentences on what the user could not have expected.
  std::vector<std::string> changes;
};

/// for_simulation(), after architectures that the toolkit refuses, or that are all too new, have
/// made way for `architecture`.
Adaptation adapt(NvccFlags flags, uint32_t architecture, const Toolkit& toolkit);

struct NvccRun : Captured {
  /// Whole sentences on what it took to succeed.
  std::vector<std::string> changes;
};

/// Runs nvcc. Where it refuses what an older toolkit took, runs it again with that put back. So a
/// source that compiles as it stands never meets the stand-ins.
NvccRun run_nvcc(Command command);

/// The way out for what nvcc's complaints show to be removed or closed; empty if there is nothing.
std::string remedy_for(std::string_view complaints);

}  // namespace warpsim::compile
