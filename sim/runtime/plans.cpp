#include "sim/runtime/plans.h"

#include <fmt/core.h>

#include <span>

#include "sim/runtime/call.h"
#include "sim/runtime/mistakes.h"
#include "sim/runtime/registry.h"

namespace warpsim::runtime {
namespace {

using device::Extent;
using device::Place;

constexpr Side kCopySource{"cudaMemcpy", "source"};
constexpr Side kCopyDestination{"cudaMemcpy", "destination"};
constexpr Side kFillDestination{"cudaMemset", "destination"};

device::Region region_at(Context& context, Side side, Place place, Extent extent, bool for_device) {
  const auto region = device::locate(context.memory(), place, extent);
  if (!region) {
    const uint64_t last_row =
        (extent.rows - 1) * place.row_pitch + (extent.slices - 1) * place.slice_pitch;
    refuse_range(context.memory(), side, place.address, last_row + extent.row_bytes);
  }
  if (for_device && region->pageable()) {
    refuse_host_side(side);
  }
  return *region;
}

Place place_in(const cudaPitchedPtr& box, cudaPos at, cudaExtent extent, cudaError_t misfit) {
  const bool one_row = extent.height <= 1 && extent.depth <= 1;
  require(one_row || extent.width <= box.pitch, misfit);
  require(extent.depth <= 1 || extent.height <= box.ysize, misfit);
  require(box.ptr != nullptr);
  const size_t slice_pitch = box.pitch * box.ysize;
  return {address_of(box.ptr) + at.x + at.y * box.pitch + at.z * slice_pitch, box.pitch,
          slice_pitch};
}

void* in_symbol(Context& context, Side side, SymbolCopy copy, cudaMemcpyKind wrong_way) {
  const memory::Allocation variable = Registry::instance().variable(context.device(), copy.symbol);
  if (!variable.holds(variable.address + copy.offset, copy.bytes)) {
    refuse_overrun(side, variable, copy.offset, copy.bytes);
  }
  require(copy.kind != wrong_way && copy.kind != cudaMemcpyHostToHost,
          cudaErrorInvalidMemcpyDirection);
  return reinterpret_cast<void*>(variable.address + copy.offset);
}

cudaError_t error_for(gpu::LaunchLimit limit) {
  switch (limit) {
    case gpu::LaunchLimit::Registers:
      return cudaErrorLaunchOutOfResources;
    case gpu::LaunchLimit::LaunchBounds:
    case gpu::LaunchLimit::SharedMemory:
      return cudaErrorInvalidValue;
    case gpu::LaunchLimit::Cluster:
      return cudaErrorInvalidClusterSize;
    case gpu::LaunchLimit::Cooperative:
      return cudaErrorCooperativeLaunchTooLarge;
    default:
      return CUDART_VERSION >= 13000 ? cudaErrorInvalidValue : cudaErrorInvalidConfiguration;
  }
}

}  // namespace

device::Command plan_copy(Context& context, Place to, Place from, Extent extent,
                          cudaMemcpyKind kind) {
  require(static_cast<unsigned>(kind) <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  if (extent.empty()) {
    return {};
  }
  const bool to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
  const bool from_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
  return device::Copy{region_at(context, kCopyDestination, to, extent, to_device),
                      region_at(context, kCopySource, from, extent, from_device), extent};
}

// With an array on either side, the width counts its texels. So does x, on the array's side.
device::Command plan_copy(Context& context, const cudaMemcpy3DParms& parameters) {
  const cudaArray_t array =
      parameters.srcArray != nullptr ? parameters.srcArray : parameters.dstArray;
  const size_t unit = array != nullptr ? context.arrays.at(array).image.format.bytes() : 1;
  const cudaExtent size{parameters.extent.width * unit, parameters.extent.height,
                        parameters.extent.depth};
  const Extent extent{size.width, size.height, size.depth};
  if (extent.empty()) {
    return {};
  }
  const auto place = [&](cudaArray_t in_array, const cudaPitchedPtr& box, cudaPos at) {
    return in_array != nullptr ? place_in_array(context, in_array, at.x * unit, at.y, at.z, extent)
                               : place_in(box, at, size, cudaErrorInvalidPitchValue);
  };
  return plan_copy(context, place(parameters.dstArray, parameters.dstPtr, parameters.dstPos),
                   place(parameters.srcArray, parameters.srcPtr, parameters.srcPos), extent,
                   parameters.kind);
}

device::Command plan_fill(Context& context, cudaPitchedPtr box, cudaExtent size, uint32_t value,
                          uint32_t value_bytes) {
  const Extent extent{size.width, size.height, size.depth};
  if (extent.empty()) {
    return {};
  }
  if (box.ptr == nullptr) {
    refuse_range(context.memory(), kFillDestination, 0, extent.bytes());
  }
  const Place to = place_in(box, {}, size, cudaErrorInvalidValue);
  return device::Fill{region_at(context, kFillDestination, to, extent, true), extent, value,
                      value_bytes};
}

Place place_in_array(Context& context, cudaArray_const_t array, size_t x_bytes, size_t y, size_t z,
                     Extent extent) {
  const memory::Image image = context.arrays.at(array).image;
  const auto fits = [](uint64_t first, uint64_t count, uint64_t size) {
    return first <= size && count <= size - first;
  };
  if (!fits(x_bytes, extent.row_bytes, image.row_pitch) || !fits(y, extent.rows, image.height) ||
      !fits(z, extent.slices, image.slices)) {
    refuse_with_note(
        "A copy to or from an array",
        fmt::format("{} bytes × {} rows × {} slices from ({}, {}, {}) do not fit its {} × {} × {}",
                    extent.row_bytes, extent.rows, extent.slices, x_bytes, y, z, image.row_pitch,
                    image.height, image.slices),
        "The width counts bytes in a 2D copy, and texels in cudaMallocArray and in a 3D copy.");
  }
  return {image.address + x_bytes + y * image.row_pitch + z * image.slice_pitch(), image.row_pitch,
          image.slice_pitch()};
}

void* destination_in_symbol(Context& context, std::string_view call, SymbolCopy copy) {
  return in_symbol(context, {call, "destination"}, copy, cudaMemcpyDeviceToHost);
}

void* source_in_symbol(Context& context, std::string_view call, SymbolCopy copy) {
  return in_symbol(context, {call, "source"}, copy, cudaMemcpyHostToDevice);
}

std::optional<Dim3> cluster_attribute_of(Context& context, const void* stub) {
  return context.with_preferences([&](const Preferences& preferences) {
    const auto found = preferences.cluster_sizes.find(stub);
    return found == preferences.cluster_sizes.end() ? std::nullopt : std::optional(found->second);
  });
}

// Most attributes are hints, or allow an overlap that a GPU need not make use of.
LaunchCall launch_call_of(const cudaLaunchConfig_t& config, const void* stub, void** arguments) {
  constexpr int kLaunchCompletionEvent = 12;  // CUDA has a name for it from 12.3 on.
  require(config.attrs != nullptr || config.numAttrs == 0);
  LaunchCall call{stub, config.gridDim, config.blockDim, arguments, config.dynamicSmemBytes};
  for (const cudaLaunchAttribute& attribute : std::span(config.attrs, config.numAttrs)) {
    const cudaLaunchAttributeValue& value = attribute.val;
    if (attribute.id == cudaLaunchAttributeCooperative) {
      call.cooperative = value.cooperative != 0;
    } else if (attribute.id == cudaLaunchAttributeClusterDimension) {
      call.cluster = {value.clusterDim.x, value.clusterDim.y, value.clusterDim.z};
    } else if (attribute.id == cudaLaunchAttributeProgrammaticEvent ||
               static_cast<int>(attribute.id) == kLaunchCompletionEvent) {
      refuse_unsupported("events as launch attributes");
    }
  }
  return call;
}

device::KernelLaunch plan_launch(Context& context, const LaunchCall& call) {
  const auto kernel = Registry::instance().kernel(context.device(), call.stub);
  require(call.arguments != nullptr || kernel->declaration().parameters.empty());
  const std::optional<Dim3> required = cluster_attribute_of(context, call.stub);
  if (required && (required->volume() == 0 || call.cluster.value_or(*required) != *required)) {
    refuse_with_note(
        "A launch",
        "the cluster's size that cudaFuncSetAttribute gave its kernel lacks a side, or is not the "
        "launch's",
        "Set the width, the height and the depth, and give the launch the same size or none.",
        cudaErrorInvalidClusterSize);
  }
  device::KernelLaunch launch{.kernel = kernel,
                              .shape = {{call.grid.x, call.grid.y, call.grid.z},
                                        {call.block.x, call.block.y, call.block.z},
                                        call.shared_bytes},
                              .parameters = kernel->pack(call.arguments),
                              .cluster = required ? required : call.cluster,
                              .cooperative = call.cooperative};
  if (const auto limit = context.device().prepare(launch)) {
    throw Refusal{error_for(*limit), true};
  }
  return launch;
}

}  // namespace warpsim::runtime
