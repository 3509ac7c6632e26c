// gcc's flags: which words on a command line are theirs, and what warpsim adds so that gcc's
// kernels can be simulated. Those that gcc shares with nvcc, such as -D, are kept as nvcc's.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tools/compile/directives.h"
#include "tools/compile/nvcc_flags.h"

namespace warpsim::compile {

/// By the name's ending.
bool is_fortran_file(std::string_view path);

/// The last of -fopenacc and -fno-openacc holds, and so for OpenMP.
DirectiveFlags directive_flags_in(std::span<const std::string> words);

/// Whether these sources and flags are for gcc: they have a Fortran file, -fopenacc or -fopenmp.
bool asks_for_gcc(std::span<const std::string> words);

/// As take_nvcc_flag(), for gcc's everyday flags. Throws a usage Error for one of nvcc's.
std::optional<NvccFlag> take_gcc_flag(std::span<const std::string>& words);

std::vector<std::string> gcc_words_of(const NvccFlags& flags);

/// `words` with line information under absolute paths, the device's own libraries, and the newest
/// architecture that both gcc and a GPU of `architecture` (90 for sm_90) have.
std::vector<std::string> for_offloading(std::vector<std::string> words, uint32_t architecture,
                                        bool is_fortran);

}  // namespace warpsim::compile
