// Checks the arguments of a copy, a fill or a launch, and makes a command of them. A stream and a
// graph take the same commands.
#pragma once

#include <optional>
#include <string_view>

#include "sim/runtime/context.h"

namespace warpsim::runtime {

/// The pointers decide the direction. `kind` only demands that CUDA knows each side that it says
/// is on the device. An empty copy or fill is a Marker.
device::Command plan_copy(Context& context, device::Place to, device::Place from,
                          device::Extent extent, cudaMemcpyKind kind);
device::Command plan_copy(Context& context, const cudaMemcpy3DParms& parameters);
device::Command plan_fill(Context& context, cudaPitchedPtr box, cudaExtent size, uint32_t value,
                          uint32_t value_bytes = 1);

/// The place `x_bytes` into a row of an array, which has to hold `extent` from there.
device::Place place_in_array(Context& context, cudaArray_const_t array, size_t x_bytes, size_t y,
                             size_t z, device::Extent extent);

/// A copy with a variable at one end.
struct SymbolCopy {
  const void* symbol;
  size_t bytes;
  size_t offset;
  cudaMemcpyKind kind;
};

/// That end's address. The variable has to hold the bytes, and the direction has to lead there.
void* destination_in_symbol(Context& context, std::string_view call, SymbolCopy copy);
void* source_in_symbol(Context& context, std::string_view call, SymbolCopy copy);

struct LaunchCall {
  const void* stub = nullptr;
  dim3 grid;
  dim3 block;
  void** arguments = nullptr;
  size_t shared_bytes = 0;
  std::optional<Dim3> cluster;
  bool cooperative = false;
};

/// What cudaFuncSetAttribute gave the kernel, if anything.
std::optional<Dim3> cluster_attribute_of(Context& context, const void* stub);

LaunchCall launch_call_of(const cudaLaunchConfig_t& config, const void* stub, void** arguments);
device::KernelLaunch plan_launch(Context& context, const LaunchCall& call);

}  // namespace warpsim::runtime
