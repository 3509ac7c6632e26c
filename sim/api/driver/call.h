// What every call of the driver has in common, beyond sim/api/call.h: it needs cuInit, leaves no
// last error, and has fewer codes than the runtime.
#pragma once

// This declares each version of each function under its own name, as the library exports them.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
#define __CUDA_API_VERSION_INTERNAL
#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include "sim/api/call.h"

namespace warpsim::api {

CUresult driver_code(cudaError_t error);

/// `work` gives the runtime's code.
template <class Work>
CUresult as_driver(const Work& work, const char* function = __builtin_FUNCTION()) noexcept {
  if (!cuda::has_started()) {
    return CUDA_ERROR_NOT_INITIALIZED;
  }
  const cuda::DriverCall scope(function);
  return driver_code(work());
}

template <class Body>
CUresult driver_call(const Body& body, const char* function = __builtin_FUNCTION()) noexcept {
  return as_driver([&] { return call(body, function); }, function);
}

template <class Body>
CUresult driver_call_device(const Body& body,
                            const char* function = __builtin_FUNCTION()) noexcept {
  return as_driver([&] { return call_device(body, function); }, function);
}

inline auto own(CUarray array) { return static_cast<cuda::ArrayHandle>(address_of(array)); }

inline CUcontext theirs(const cuda::Context* context) {
  return reinterpret_cast<CUcontext>(const_cast<cuda::Context*>(context));
}

}  // namespace warpsim::api
