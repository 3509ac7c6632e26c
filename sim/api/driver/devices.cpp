// Starting the driver, and asking about devices. The two APIs number their attributes alike.
#include <algorithm>
#include <cstdio>

#include "sim/api/driver/call.h"
#include "sim/cuda/tensor_maps.h"

using namespace warpsim;
using namespace warpsim::api;

namespace {

/// Those that only the driver has tell of its own features, of which warpsim has these.
int attribute_of(const cuda::Devices& devices, CUdevice_attribute attribute, CUdevice device) {
  constexpr uint32_t kAmpere = 80;
  require(attribute > 0 && attribute < CU_DEVICE_ATTRIBUTE_MAX);
  const bool is_built = attribute == CU_DEVICE_ATTRIBUTE_CAN_TEX2D_GATHER ||
                        (attribute == CU_DEVICE_ATTRIBUTE_GENERIC_COMPRESSION_SUPPORTED &&
                         devices.gpu().architecture.number() >= kAmpere) ||
                        (attribute == CU_DEVICE_ATTRIBUTE_TENSOR_MAP_ACCESS_SUPPORTED &&
                         cuda::has_tensor_maps(devices.gpu())) ||
                        attribute == CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED;
  const int described = devices.attribute(attribute, device).value_or(0);
  return is_built ? 1 : described;
}

}  // namespace

CUresult cuInit(unsigned flags) {
  const cuda::DriverCall scope(__func__);
  return driver_code(call([&](State&) { require(flags == 0); }));
}

CUresult cuDriverGetVersion(int* version) {
  give(version, CUDA_VERSION);
  return version != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDeviceGet(CUdevice* device, int number) {
  return driver_call([&](State& state) { out(device) = state.devices.at(number).number(); });
}

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  return driver_call([&](State& state) {
    require(name != nullptr && length > 0);
    std::snprintf(name, length, "%s", state.devices.at(device).gpu().name.c_str());
  });
}

CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice device) {
  return driver_call(
      [&](State& state) { std::ranges::copy(state.devices.uuid(device), out(uuid).bytes); });
}

CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) { return cuDeviceGetUuid_v2(uuid, device); }

CUresult cuDeviceTotalMem_v2(size_t* bytes, CUdevice device) {
  return driver_call(
      [&](State& state) { out(bytes) = state.devices.at(device).gpu().memory_bytes; });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return driver_call(
      [&](State& state) { out(value) = attribute_of(state.devices, attribute, device); });
}

CUresult cuDeviceComputeCapability(int* major, int* minor, CUdevice device) {
  return driver_call([&](State& state) {
    out(major) = attribute_of(state.devices, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
    out(minor) = attribute_of(state.devices, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
  });
}
