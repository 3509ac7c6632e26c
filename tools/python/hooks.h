// Gives every Python process of a run the start-up code of startup/, and reads what that noted.
#pragma once

#include <string>
#include <vector>

#include "shared/support/diagnostic.h"
#include "shared/support/process.h"

namespace warpsim::python {

/// `folder` is the run's.
void attach_hooks(Command& command, const std::string& folder);

/// One for each CUDA package that a process tried to import, and did not find.
std::vector<Diagnostic> missing_packages(const std::string& folder);

}  // namespace warpsim::python
