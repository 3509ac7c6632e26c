// Every form of cudaMemcpy and cudaMemset on linear memory.
#include "sim/runtime/call.h"
#include "sim/runtime/mistakes.h"
#include "sim/runtime/registry.h"

using namespace warpsim;
using namespace warpsim::runtime;
using device::Blocking;
using device::Extent;
using device::Place;

namespace {

/// Where a transfer is queued, and whether the program means to wait for it.
struct Queue {
  cudaStream_t stream;
  Blocking blocking;
};

constexpr Queue kAtOnce{nullptr, Blocking::Yes};
constexpr Queue in(cudaStream_t stream) { return {stream, Blocking::No}; }

constexpr Side kCopySource{"cudaMemcpy", "source"};
constexpr Side kCopyDestination{"cudaMemcpy", "destination"};
constexpr Side kFillDestination{"cudaMemset", "destination"};

device::Region region_at(const Context& context, Side side, Place place, Extent extent,
                         bool for_device) {
  const auto region = device::locate(context.device.memory(), place, extent);
  if (!region) {
    const uint64_t last_row =
        (extent.rows - 1) * place.row_pitch + (extent.slices - 1) * place.slice_pitch;
    refuse_range(context.device.memory(), side, place.address, last_row + extent.row_bytes);
  }
  if (for_device && region->pageable()) {
    refuse_host_side(side);
  }
  return *region;
}

/// The pointers decide the direction. `kind` only demands that CUDA knows each side that it says
/// is on the device.
void copy(Context& context, Place to, Place from, Extent extent, cudaMemcpyKind kind, Queue queue) {
  require(static_cast<unsigned>(kind) <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  const device::StreamPtr stream = context.stream(queue.stream);
  if (extent.empty()) {
    return;
  }
  const bool to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
  const bool from_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
  device::Copy command{region_at(context, kCopyDestination, to, extent, to_device),
                       region_at(context, kCopySource, from, extent, from_device), extent};
  context.device.copy(stream, std::move(command), queue.blocking);
}

cudaError_t copy_2d(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                    size_t height, cudaMemcpyKind kind, Queue queue) {
  return call_device([&](Context& context) {
    require(height == 0 || (width <= to_pitch && width <= from_pitch),
            height == 1 ? cudaErrorInvalidValue : cudaErrorInvalidPitchValue);
    copy(context, {address_of(to), to_pitch}, {address_of(from), from_pitch}, {width, height}, kind,
         queue);
  });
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

template <class Parameters>
void copy_box(Context& context, const Parameters& p, cudaMemcpyKind kind, Queue queue) {
  if (p.srcArray != nullptr || p.dstArray != nullptr) {
    refuse_unsupported("CUDA arrays (cudaMemcpy3D)");
  }
  const Extent extent{p.extent.width, p.extent.height, p.extent.depth};
  if (!extent.empty()) {
    copy(context, place_in(p.dstPtr, p.dstPos, p.extent, cudaErrorInvalidPitchValue),
         place_in(p.srcPtr, p.srcPos, p.extent, cudaErrorInvalidPitchValue), extent, kind, queue);
  }
}

cudaError_t copy_3d(const cudaMemcpy3DParms* parameters, Queue queue) {
  return call_device([&](Context& context) {
    require(parameters != nullptr);
    copy_box(context, *parameters, parameters->kind, queue);
  });
}

cudaError_t copy_3d(const cudaMemcpy3DPeerParms* parameters, Queue queue) {
  return call_device([&](Context& context) {
    require(parameters != nullptr);
    require_device(parameters->srcDevice);
    require_device(parameters->dstDevice);
    copy_box(context, *parameters, cudaMemcpyDeviceToDevice, queue);
  });
}

cudaError_t copy_peer(void* to, int to_device, const void* from, int from_device, size_t bytes,
                      Queue queue) {
  return call_device([&](Context& context) {
    require_device(to_device);
    require_device(from_device);
    copy(context, {address_of(to)}, {address_of(from)}, {bytes}, cudaMemcpyDeviceToDevice, queue);
  });
}

Place place_in_symbol(Context& context, Side side, const void* symbol, size_t offset,
                      size_t bytes) {
  const memory::Allocation variable = Registry::instance().variable(context.device, symbol);
  if (!variable.holds(variable.address + offset, bytes)) {
    refuse_overrun(side, variable, offset, bytes);
  }
  return {variable.address + offset};
}

cudaError_t copy_to_symbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                           cudaMemcpyKind kind, Queue queue) {
  return call_device([&](Context& context) {
    const Place to =
        place_in_symbol(context, {"cudaMemcpyToSymbol", "destination"}, symbol, offset, bytes);
    require(kind != cudaMemcpyDeviceToHost && kind != cudaMemcpyHostToHost,
            cudaErrorInvalidMemcpyDirection);
    copy(context, to, {address_of(from)}, {bytes}, kind, queue);
  });
}

cudaError_t copy_from_symbol(void* to, const void* symbol, size_t bytes, size_t offset,
                             cudaMemcpyKind kind, Queue queue) {
  return call_device([&](Context& context) {
    const Place from =
        place_in_symbol(context, {"cudaMemcpyFromSymbol", "source"}, symbol, offset, bytes);
    require(kind != cudaMemcpyHostToDevice && kind != cudaMemcpyHostToHost,
            cudaErrorInvalidMemcpyDirection);
    copy(context, {address_of(to)}, from, {bytes}, kind, queue);
  });
}

cudaError_t fill(cudaPitchedPtr box, int value, cudaExtent size, Queue queue) {
  return call_device([&](Context& context) {
    const device::StreamPtr stream = context.stream(queue.stream);
    const Extent extent{size.width, size.height, size.depth};
    if (!extent.empty()) {
      const device::Region to = region_at(
          context, kFillDestination, place_in(box, {}, size, cudaErrorInvalidValue), extent, true);
      context.device.fill(stream, {to, extent, static_cast<uint8_t>(value)}, queue.blocking);
    }
  });
}

}  // namespace

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return copy_2d(to, bytes, from, bytes, bytes, 1, kind, kAtOnce);
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return copy_2d(to, bytes, from, bytes, bytes, 1, kind, in(stream));
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                         size_t width, size_t height, cudaMemcpyKind kind) {
  return copy_2d(to, to_pitch, from, from_pitch, width, height, kind, kAtOnce);
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  return copy_2d(to, to_pitch, from, from_pitch, width, height, kind, in(stream));
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* parameters) {
  return copy_3d(parameters, kAtOnce);
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* parameters, cudaStream_t stream) {
  return copy_3d(parameters, in(stream));
}

cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms* parameters) {
  return copy_3d(parameters, kAtOnce);
}

cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms* parameters, cudaStream_t stream) {
  return copy_3d(parameters, in(stream));
}

cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device,
                           size_t bytes) {
  return copy_peer(to, to_device, from, from_device, bytes, kAtOnce);
}

cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                                size_t bytes, cudaStream_t stream) {
  return copy_peer(to, to_device, from, from_device, bytes, in(stream));
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                               cudaMemcpyKind kind) {
  return copy_to_symbol(symbol, from, bytes, offset, kind, kAtOnce);
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_to_symbol(symbol, from, bytes, offset, kind, in(stream));
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                                 cudaMemcpyKind kind) {
  return copy_from_symbol(to, symbol, bytes, offset, kind, kAtOnce);
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_from_symbol(to, symbol, bytes, offset, kind, in(stream));
}

cudaError_t cudaMemset(void* to, int value, size_t bytes) {
  return fill({to}, value, {bytes, 1, 1}, kAtOnce);
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  return fill({to}, value, {bytes, 1, 1}, in(stream));
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return fill({to, pitch}, value, {width, height, 1}, kAtOnce);
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
  return fill({to, pitch}, value, {width, height, 1}, in(stream));
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
  return fill(to, value, extent, kAtOnce);
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent,
                              cudaStream_t stream) {
  return fill(to, value, extent, in(stream));
}
