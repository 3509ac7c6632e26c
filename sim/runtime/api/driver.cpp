// The little of the driver API that programs use beside the runtime: starting it, and asking about
// devices. The two APIs number their errors and attributes alike.
#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include <algorithm>
#include <array>
#include <cstdio>

#include "sim/runtime/call.h"
#include "sim/runtime/unseen_errors.h"

using namespace warpsim::runtime;

namespace {

struct ErrorName {
  int code;
  const char* name;
};

constexpr auto kErrorNames = std::to_array<ErrorName>({
#include "sim/runtime/driver_error_names.inc"
});

std::atomic<bool> initialized = false;

/// Runs a call of the runtime, which leaves the thread's last error as it was.
template <class Body>
CUresult through_runtime(Body body) {
  if (!initialized) {
    return CUDA_ERROR_NOT_INITIALIZED;
  }
  const cudaError_t before = last_error();
  const cudaError_t status = body();
  last_error() = before;
  return static_cast<CUresult>(status);
}

template <class Use>
CUresult with_properties(CUdevice device, const void* result, Use use) {
  return through_runtime([&] {
    cudaDeviceProp properties;
    const cudaError_t status =
        cudaGetDeviceProperties(result != nullptr ? &properties : nullptr, device);
    if (status == cudaSuccess) {
      use(properties);
    }
    return status;
  });
}

}  // namespace

CUresult cuInit(unsigned flags) {
  initialized = true;
  return through_runtime([&] { return call([&](Context&) { require(flags == 0); }); });
}

CUresult cuDriverGetVersion(int* version) {
  return static_cast<CUresult>(cudaDriverGetVersion(version));
}

CUresult cuGetErrorName(CUresult error, const char** name) {
  note_seen(static_cast<cudaError_t>(error));
  const auto* found = std::ranges::find(kErrorNames, static_cast<int>(error), &ErrorName::code);
  const bool is_known = found != kErrorNames.end();
  give(name, is_known ? found->name : nullptr);
  return is_known && name != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult error, const char** text) {
  give(text, cudaGetErrorString(static_cast<cudaError_t>(error)));
  return text != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDeviceGetCount(int* count) {
  return through_runtime([&] { return cudaGetDeviceCount(count); });
}

CUresult cuDeviceGet(CUdevice* device, int number) {
  return with_properties(number, device, [&](const cudaDeviceProp&) { *device = number; });
}

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  return with_properties(device, length > 0 ? name : nullptr, [&](const cudaDeviceProp& p) {
    std::snprintf(name, length, "%s", p.name);
  });
}

CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
  return with_properties(device, uuid, [&](const cudaDeviceProp& p) { *uuid = p.uuid; });
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice device) {
  return with_properties(device, bytes,
                         [&](const cudaDeviceProp& p) { *bytes = p.totalGlobalMem; });
}

CUresult cuDeviceComputeCapability(int* major, int* minor, CUdevice device) {
  return with_properties(device, minor != nullptr ? major : nullptr, [&](const cudaDeviceProp& p) {
    *major = p.major;
    *minor = p.minor;
  });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return through_runtime([&] {
    const cudaError_t status =
        cudaDeviceGetAttribute(value, static_cast<cudaDeviceAttr>(attribute), device);
    // Those that only the driver has are about features of its own, which are not there.
    if (status == cudaErrorInvalidValue && value != nullptr && attribute > 0 &&
        attribute < CU_DEVICE_ATTRIBUTE_MAX) {
      note_withheld(status);
      *value = 0;
      return cudaSuccess;
    }
    return status;
  });
}

CUresult cuDeviceGetPCIBusId(char* text, int length, CUdevice device) {
  return through_runtime([&] { return cudaDeviceGetPCIBusId(text, length, device); });
}

CUresult cuDeviceCanAccessPeer(int* can_access, CUdevice device, CUdevice peer) {
  return through_runtime([&] { return cudaDeviceCanAccessPeer(can_access, device, peer); });
}
