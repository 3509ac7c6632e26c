// ptxas, where a program makes a cubin of its own by it or by `nvcc -cubin`.
#pragma once

#include <string>
#include <vector>

namespace warpsim::compile {

/// Runs it, and gives the cubin its PTX. Returns the exit status.
int run_assembler(const std::string& ptxas, std::vector<std::string> words);

}  // namespace warpsim::compile
