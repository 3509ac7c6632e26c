// Finds the libraries that warpsim has the loader or the driver bring into a user's program.
#pragma once

#include <string>

#include "shared/support/process.h"

namespace warpsim::run {

/// The absolute path. Throws an Error if the library is not where the build put it.
std::string own_library(const char* name);

/// Has the loader bring the auditor at this path into each of the command's processes.
void add_auditor(Command& command, const std::string& auditor);

}  // namespace warpsim::run
