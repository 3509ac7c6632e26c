// The files that a compiled program was made from.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/compile/nvcc_flags.h"

namespace warpsim::compile {

/// The prerequisites in a Makefile rule, as compilers write it for -MD.
std::vector<std::string> prerequisites_of(std::string_view rule);

/// The files that were `read`, and those whose appearance would change the build: a header that
/// would hide one of them, and the libraries that -l finds through -L. Sorted, each once.
std::vector<std::string> files_to_watch(const std::vector<std::string>& read,
                                        const std::vector<std::string>& inputs,
                                        const NvccFlags& flags);

}  // namespace warpsim::compile
