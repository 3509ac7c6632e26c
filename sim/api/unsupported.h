// What a function of NVIDIA's runtime or driver does that warpsim has not built.
#pragma once

#include <string_view>

namespace warpsim::api {

/// Records a diagnostic with the function's name, and returns CUDA's error.
int fail_unsupported(std::string_view function);

}  // namespace warpsim::api
