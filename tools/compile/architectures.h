// Fits the architectures that a build names to the toolkit and to the GPU.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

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

}  // namespace warpsim::compile
