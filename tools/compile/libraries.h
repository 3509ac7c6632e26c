// warpsim's own cuBLAS and its like, as far as a build needs them.
#pragma once

#include <filesystem>

#include "shared/support/process.h"

namespace warpsim::compile {

/// lib/warpsim, from any of warpsim's programs.
std::filesystem::path own_libraries_folder();

/// Lets the command's linker find warpsim's libraries after all others, for a toolkit that has only
/// the headers of NVIDIA's.
void offer_own_libraries(Command& command);

}  // namespace warpsim::compile
