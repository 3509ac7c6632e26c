#include "tools/run/builder.h"

#include <algorithm>

#include "tools/compile/gcc_build.h"
#include "tools/python/installation.h"

namespace warpsim::run {

bool is_built_by_nvcc(const Target& target) {
  return target.launch ||
         (!target.inputs.empty() && std::ranges::none_of(target.inputs, python::is_script) &&
          !compile::is_for_gcc({target.inputs, target.nvcc_flags}));
}

}  // namespace warpsim::run
