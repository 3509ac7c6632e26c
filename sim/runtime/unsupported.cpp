// Every function of NVIDIA's runtime, so that any program loads. The definitions are weak: one in
// api/ takes their place.
#include "sim/runtime/unsupported.h"

#define EXPORTED(name)                                                 \
  extern "C" __attribute__((weak, visibility("default"))) int name() { \
    return warpsim::runtime::fail_unsupported(#name);                  \
  }

// NOLINTBEGIN(bugprone-reserved-identifier)
#include "sim/runtime/exported_functions.inc"
// NOLINTEND(bugprone-reserved-identifier)
