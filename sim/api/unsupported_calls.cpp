// Every function of NVIDIA's runtime and driver, so that any program loads. The definitions are
// weak: one in runtime/ or driver/ takes their place.
#include "sim/api/unsupported.h"

#define EXPORTED(name)                                                 \
  extern "C" __attribute__((weak, visibility("default"))) int name() { \
    return warpsim::api::fail_unsupported(#name);                      \
  }

// NOLINTBEGIN(bugprone-reserved-identifier)
#include "sim/api/exported_functions.inc"
// NOLINTEND(bugprone-reserved-identifier)
