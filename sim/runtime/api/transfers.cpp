// Every form of cudaMemcpy and cudaMemset on linear memory.
#include "sim/runtime/call.h"
#include "sim/runtime/nodes.h"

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

void copy(Context& context, Place to, Place from, Extent extent, cudaMemcpyKind kind, Queue queue) {
  enqueue(context, queue.stream, plan_copy(context, to, from, extent, kind), queue.blocking);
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

cudaError_t copy_3d(const cudaMemcpy3DParms* parameters, Queue queue) {
  return call_device([&](Context& context) {
    enqueue(context, queue.stream, plan_copy(context, out(parameters)), queue.blocking);
  });
}

cudaError_t copy_3d(const cudaMemcpy3DPeerParms* parameters, Queue queue) {
  return call_device([&](Context& context) {
    require(parameters != nullptr);
    require_device(context, parameters->srcDevice);
    require_device(context, parameters->dstDevice);
    const cudaMemcpy3DPeerParms& p = *parameters;
    const cudaMemcpy3DParms plain{p.srcArray, p.srcPos, p.srcPtr, p.dstArray,
                                  p.dstPos,   p.dstPtr, p.extent, cudaMemcpyDeviceToDevice};
    enqueue(context, queue.stream, plan_copy(context, plain), queue.blocking);
  });
}

cudaError_t copy_peer(void* to, int to_device, const void* from, int from_device, size_t bytes,
                      Queue queue) {
  return call_device([&](Context& context) {
    require_device(context, to_device);
    require_device(context, from_device);
    copy(context, {address_of(to)}, {address_of(from)}, {bytes}, cudaMemcpyDeviceToDevice, queue);
  });
}

cudaError_t copy_to_symbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                           cudaMemcpyKind kind, Queue queue) {
  return call_device([&](Context& context) {
    const void* to =
        destination_in_symbol(context, "cudaMemcpyToSymbol", {symbol, bytes, offset, kind});
    copy(context, {address_of(to)}, {address_of(from)}, {bytes}, kind, queue);
  });
}

cudaError_t copy_from_symbol(void* to, const void* symbol, size_t bytes, size_t offset,
                             cudaMemcpyKind kind, Queue queue) {
  return call_device([&](Context& context) {
    const void* from =
        source_in_symbol(context, "cudaMemcpyFromSymbol", {symbol, bytes, offset, kind});
    copy(context, {address_of(to)}, {address_of(from)}, {bytes}, kind, queue);
  });
}

cudaError_t fill(cudaPitchedPtr box, int value, cudaExtent size, Queue queue) {
  return call_device([&](Context& context) {
    enqueue(context, queue.stream, plan_fill(context, box, size, static_cast<uint8_t>(value)),
            queue.blocking);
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
