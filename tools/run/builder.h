// Which compiler builds a target, for a command that has flags of its own to add.
#pragma once

#include "tools/run/target.h"

namespace warpsim::run {

/// It is not so for gcc's directives, a Python script or a command.
bool is_built_by_nvcc(const Target& target);

}  // namespace warpsim::run
