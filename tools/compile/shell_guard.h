// nvcc runs its steps through a shell, and quotes the user's words badly or not at all. So a word
// that could start a command there must not reach nvcc.
#pragma once

#include <string>

#include "tools/compile/nvcc_flags.h"

namespace warpsim::compile {

/// These throw an Error that names the character.
void require_safe_path(const std::string& path);
void require_safe_flag(const NvccFlag& flag);

}  // namespace warpsim::compile
