// Every way to launch a kernel.
#include <cstring>

#include "sim/api/driver/conversions.h"

using namespace warpsim;
using namespace warpsim::api;

namespace {

/// What the oldest way to launch sets, call by call.
struct Prepared {
  LaunchShape shape;
  std::vector<std::byte> arguments;
  size_t argument_bytes = 0;
};

/// By the function. Outlives static destruction.
cuda::Handles<const void*, Prepared>& prepared() {
  static auto* const table = new cuda::Handles<const void*, Prepared>;
  return *table;
}

template <class Change>
CUresult prepare(CUfunction function, const Change& change) {
  return driver_call([&](State& state) {
    state.libraries.library_of(function);
    Prepared launch = prepared().find(function).value_or(Prepared{});
    change(launch);
    prepared().put(function, std::move(launch));
  });
}

}  // namespace

CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** pointers,
                          void** extra) {
  return driver_call_device([&](State& state) {
    cuda::LaunchParams launch = launch_of(state, function, out(config));
    const Arguments arguments(*launch.kernel, pointers, extra);
    state.streams.launch(own(config->hStream), std::move(launch), arguments.pointers());
  });
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void** pointers, void** extra) {
  const cuda::DriverCall scope(__func__);
  const CUlaunchConfig config{grid_x,  grid_y,  grid_z,       block_x,
                              block_y, block_z, shared_bytes, stream};
  return cuLaunchKernelEx(&config, function, pointers, extra);
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned grid_x, unsigned grid_y,
                                   unsigned grid_z, unsigned block_x, unsigned block_y,
                                   unsigned block_z, unsigned shared_bytes, CUstream stream,
                                   void** pointers) {
  return as_driver([&] {
    return cudaLaunchCooperativeKernel(function, {grid_x, grid_y, grid_z},
                                       {block_x, block_y, block_z}, pointers, shared_bytes, stream);
  });
}

CUresult cuFuncSetBlockShape(CUfunction function, int x, int y, int z) {
  return prepare(function, [&](Prepared& launch) {
    require(x > 0 && y > 0 && z > 0);
    launch.shape.block = {static_cast<uint32_t>(x), static_cast<uint32_t>(y),
                          static_cast<uint32_t>(z)};
  });
}

CUresult cuFuncSetSharedSize(CUfunction function, unsigned bytes) {
  return prepare(function, [&](Prepared& launch) { launch.shape.dynamic_shared_bytes = bytes; });
}

CUresult cuParamSetSize(CUfunction function, unsigned bytes) {
  return prepare(function, [&](Prepared& launch) { launch.argument_bytes = bytes; });
}

CUresult cuParamSetv(CUfunction function, int offset, void* value, unsigned bytes) {
  constexpr uint64_t kMostBytes = 32764;
  return prepare(function, [&](Prepared& launch) {
    const uint64_t end = static_cast<uint64_t>(offset) + bytes;
    require(offset >= 0 && value != nullptr && end <= kMostBytes);
    launch.arguments.resize(std::max(launch.arguments.size(), end));
    std::memcpy(launch.arguments.data() + offset, value, bytes);
  });
}

CUresult cuParamSeti(CUfunction function, int offset, unsigned value) {
  return cuParamSetv(function, offset, &value, sizeof value);
}

CUresult cuParamSetf(CUfunction function, int offset, float value) {
  return cuParamSetv(function, offset, &value, sizeof value);
}

CUresult cuLaunchGridAsync(CUfunction function, int width, int height, CUstream stream) {
  return driver_call_device([&](State& state) {
    Prepared given = prepared().find(function).value_or(Prepared{});
    given.shape.grid = {static_cast<uint32_t>(width), static_cast<uint32_t>(height)};
    cuda::LaunchParams launch = launch_of(state, function, given.shape);
    given.arguments.resize(std::min<size_t>(given.argument_bytes, UINT16_MAX));
    const Arguments arguments(*launch.kernel, given.arguments);
    state.streams.launch(own(stream), std::move(launch), arguments.pointers());
  });
}

CUresult cuLaunchGrid(CUfunction function, int width, int height) {
  return cuLaunchGridAsync(function, width, height, nullptr);
}

CUresult cuLaunch(CUfunction function) { return cuLaunchGrid(function, 1, 1); }
