// The PTX that runs one form on a GPU.
#pragma once

#include <string>

#include "tests/sim/numeric/forms.h"

namespace warpsim::numeric::test {

inline constexpr unsigned kBlockSize = 256;

/// The start of a module.
inline constexpr const char* kModuleHead = ".version 8.3\n.target sm_90\n.address_size 64\n";

/// The start of a kernel, up to where thread n has the nth LaneSources in registers.
std::string kernel_head(const std::string& name);

/// One line that applies the form to those registers.
std::string statement_of(const Form& form);

/// The rest of the kernel, which stores the nth LaneResults.
std::string kernel_tail(const Form& form);

}  // namespace warpsim::numeric::test
