// The names that a program calls when it is built with a default stream for each thread.
#include "sim/api/driver/call.h"

// With these versions, the header declares only the name that has the suffix.
#if CUDA_VERSION >= 12050
// NOLINTNEXTLINE(readability-redundant-declaration): later versions declare it too.
WARPSIM_EXPORT CUresult cuStreamGetCtx_v2(CUstream stream, CUcontext* context, CUgreenCtx* green);
#endif

#include "sim/api/per_thread_functions.inc"
