// From the driver's structures to those of sim/cuda.
#pragma once

#include "sim/api/driver/call.h"
#include "sim/api/launching.h"

namespace warpsim::api {

/// Of any of the driver's descriptions of a launch, which name these fields alike.
template <class Launch>
LaunchShape shape_of(const Launch& launch) {
  return {{launch.gridDimX, launch.gridDimY, launch.gridDimZ},
          {launch.blockDimX, launch.blockDimY, launch.blockDimZ},
          launch.sharedMemBytes};
}

inline cuda::LaunchParams launch_of(State& state, CUfunction function,
                                    const CUlaunchConfig& config) {
  return with_attributes(state, launch_of(state, function, shape_of(config)), config.attrs,
                         config.numAttrs);
}

inline cuda::Location own(CUmemLocation location) { return {location.type, location.id}; }

/// Of a description of a copy in two or three dimensions.
template <class Copy>
cuda::CopyParams copy_of(const Copy& copy) {
  using Side = cuda::CopyEnd::Side;
  const auto end_of = [](CUmemorytype type, const void* host, CUdeviceptr device,
                         CUarray array) -> cuda::CopyEnd {
    switch (type) {
      case CU_MEMORYTYPE_HOST:
        return {Side::Host, address_of(host)};
      case CU_MEMORYTYPE_DEVICE:
        return {Side::Device, device};
      case CU_MEMORYTYPE_UNIFIED:
        return {Side::Any, device};
      case CU_MEMORYTYPE_ARRAY:
        require(array != nullptr, cuda::Status::InvalidHandle);
        return {.side = Side::Device, .array = own(array)};
    }
    throw cuda::Refusal{cuda::Status::InvalidValue};
  };
  cuda::CopyParams params{end_of(copy.dstMemoryType, copy.dstHost, copy.dstDevice, copy.dstArray),
                          end_of(copy.srcMemoryType, copy.srcHost, copy.srcDevice, copy.srcArray),
                          {copy.WidthInBytes, copy.Height}};
  auto& [to, from, extent, wraps] = params;
  std::tie(to.x_bytes, to.y, to.pitch) = std::tuple(copy.dstXInBytes, copy.dstY, copy.dstPitch);
  std::tie(from.x_bytes, from.y, from.pitch) =
      std::tuple(copy.srcXInBytes, copy.srcY, copy.srcPitch);
  if constexpr (requires { copy.Depth; }) {
    std::tie(to.z, to.rows) = std::tuple(copy.dstZ, copy.dstHeight);
    std::tie(from.z, from.rows) = std::tuple(copy.srcZ, copy.srcHeight);
    extent.slices = copy.Depth;
  }
  // Where they are left at 0, the rows and slices lie without gaps.
  for (cuda::CopyEnd* end : {&to, &from}) {
    end->pitch = end->pitch == 0 ? end->x_bytes + extent.row_bytes : end->pitch;
    end->rows = end->rows == 0 ? end->y + extent.rows : end->rows;
  }
  return params;
}

}  // namespace warpsim::api
