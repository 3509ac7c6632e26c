// Gives a kernel's shared arrays their addresses.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "sim/isa/program.h"
#include "sim/lower/reach.h"
#include "sim/ptx/module.h"

namespace warpsim::lower {

struct SharedArrays {
  isa::SharedLayout layout;
  /// Lacks an array that another file defines.
  std::unordered_map<const ptx::Variable*, uint32_t> addresses;
};

SharedArrays place_shared_arrays(const ptx::Module& module, const Reach& reach);

}  // namespace warpsim::lower
