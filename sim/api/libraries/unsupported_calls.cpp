// Every function of one of NVIDIA's libraries, so that any program loads. The definitions are weak:
// one that is built takes their place.
#include "sim/api/libraries/call.h"

#define EXPORTED(name, status)                                         \
  extern "C" __attribute__((weak, visibility("default"))) int name() { \
    warpsim::api::report_unsupported(#name);                           \
    return status;                                                     \
  }

#include "functions.inc"
