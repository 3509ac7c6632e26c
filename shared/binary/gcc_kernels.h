// Names the kernels that gcc makes of directives. Their symbols, such as main$_omp_fn$0, only count
// a function's regions, so the place comes from the PTX that gcc leaves in the program as text.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace warpsim::binary {

/// "acc@saxpy.c:12" for an OpenACC region that begins in that line, and "omp@saxpy.c:12" for one of
/// OpenMP. Nothing if `text` has no such kernel of gcc's, or no line of it.
std::optional<std::string> name_gcc_kernel(std::string_view symbol, std::string_view text);

/// That, for a kernel in this process's program or libraries; else readable_kernel_name(). Both
/// backends ask here, so that their names agree.
std::string name_kernel_of_process(std::string_view symbol);

}  // namespace warpsim::binary
