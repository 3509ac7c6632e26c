// The functions that device code calls and the driver provides: printf, assert, the heap and CUDA's
// runtime.
#pragma once

#include <string>

#include "sim/exec/context.h"

namespace warpsim::exec {

/// `path` stands at a call of the undefined function `name`. Throws a Fault if it is none of them.
void make_system_call(Context& context, const Path& path, const isa::Call& call,
                      const std::string& name);

}  // namespace warpsim::exec
