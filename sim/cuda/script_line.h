// The line of the Python script that made the call which is running, where there is a script.
#pragma once

#include "shared/support/diagnostic.h"

namespace warpsim::cuda {

/// The innermost line that is not in an installed package or in Python's own library.
SourceLocation script_line();

}  // namespace warpsim::cuda
