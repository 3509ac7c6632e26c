// The little of the driver API that programs use beside the runtime: starting it, and asking about
// devices. The two APIs number their errors and attributes alike.
#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include <cstdio>
#include <cstring>
#include <string>

#include "sim/runtime/call.h"

using namespace warpsim::runtime;

namespace {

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

/// "CUDA_ERROR_INVALID_VALUE" for "cudaErrorInvalidValue". The two commonest differ by more.
std::string driver_name_of(CUresult error) {
  if (error == CUDA_ERROR_OUT_OF_MEMORY || error == CUDA_ERROR_NOT_INITIALIZED) {
    return error == CUDA_ERROR_OUT_OF_MEMORY ? "CUDA_ERROR_OUT_OF_MEMORY"
                                             : "CUDA_ERROR_NOT_INITIALIZED";
  }
  std::string name;
  for (const char letter : std::string_view(cudaGetErrorName(static_cast<cudaError_t>(error)))) {
    name.append(std::isupper(letter) != 0 ? 1 : 0, '_')
        .push_back(static_cast<char>(std::toupper(letter)));
  }
  return name;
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
  static auto* const names = new Handles<CUresult, std::shared_ptr<std::string>>;
  return static_cast<CUresult>(call([&](Context&) {
    if (!names->find(error)) {
      names->put(error, std::make_shared<std::string>(driver_name_of(error)));
    }
    out(name) = names->at(error)->c_str();
  }));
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
