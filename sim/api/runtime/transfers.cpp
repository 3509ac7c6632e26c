// Every form of cudaMemcpy and cudaMemset.
#include "sim/api/queueing.h"
#include "sim/api/runtime/conversions.h"

using namespace warpsim;
using namespace warpsim::api;
using cuda::CopyEnd;
using device::Extent;

namespace {

Extent extent_of(cudaExtent size) { return {size.width, size.height, size.depth}; }

cudaError_t copy_rows(CopyEnd to, CopyEnd from, Extent extent, cudaMemcpyKind kind, Queue queue) {
  return copy(extent, queue, [&](State&) {
    for (const CopyEnd& end : {to, from}) {
      require(extent.rows == 1 || extent.row_bytes <= end.pitch, cudaErrorInvalidPitchValue);
    }
    return copy_of(to, from, extent, kind);
  });
}

/// An end of a copy in which an array takes part.
struct End {
  CopyEnd place;
  bool is_array = false;
};

End in_array(cudaArray_const_t array, size_t x_bytes, size_t y) {
  return {{.array = own(array), .x_bytes = x_bytes, .y = y}, true};
}

/// Where it `wraps`, its one run of bytes goes on from row to row.
cudaError_t copy_array(End to, End from, Extent extent, cudaMemcpyKind kind, Queue queue,
                       bool wraps = false) {
  return copy(extent, queue, [&](State&) {
    cuda::CopyParams params = copy_of(to.place, from.place, extent, kind);
    for (const auto& [end, is_array] :
         {std::pair(params.to, to.is_array), std::pair(params.from, from.is_array)}) {
      require(!is_array || end.side != CopyEnd::Side::Host, cudaErrorInvalidMemcpyDirection);
      require(!is_array || end.array != cuda::ArrayHandle::None, cudaErrorInvalidResourceHandle);
      require(is_array || extent.rows == 1 || extent.row_bytes <= end.pitch,
              cudaErrorInvalidPitchValue);
    }
    params.wraps_rows = wraps;
    return params;
  });
}

cudaError_t copy_3d(const cudaMemcpy3DParms* parameters, Queue queue) {
  return copy(parameters != nullptr ? extent_of(parameters->extent) : Extent{1}, queue,
              [&](State& state) { return copy_of(state, out(parameters)); });
}

void check_peers(State& state, int to, int from, Queue queue) {
  state.devices.at(to);
  state.devices.at(from);
  state.streams.uncaptured(own(queue.stream), "cudaMemcpyPeerAsync");
}

cudaError_t copy_3d(const cudaMemcpy3DPeerParms* parameters, Queue queue) {
  return copy(parameters != nullptr ? extent_of(parameters->extent) : Extent{1}, queue,
              [&](State& state) {
                const cudaMemcpy3DPeerParms& p = out(parameters);
                check_peers(state, p.dstDevice, p.srcDevice, queue);
                return copy_of(state, {p.srcArray, p.srcPos, p.srcPtr, p.dstArray, p.dstPos,
                                       p.dstPtr, p.extent, cudaMemcpyDeviceToDevice});
              });
}

cudaError_t copy_peer(void* to, int to_device, const void* from, int from_device, size_t bytes,
                      Queue queue) {
  return copy({bytes}, queue, [&](State& state) {
    check_peers(state, to_device, from_device, queue);
    return copy_of(at(to), at(from), {bytes}, cudaMemcpyDeviceToDevice);
  });
}

cudaError_t copy_to_symbol(SymbolCopy symbol, const void* from, Queue queue) {
  return copy({symbol.bytes}, queue, [&](State& state) { return symbol.from(state, from); });
}

cudaError_t copy_from_symbol(void* to, SymbolCopy symbol, Queue queue) {
  return copy({symbol.bytes}, queue, [&](State& state) { return symbol.to(state, to); });
}

cudaError_t fill(cudaPitchedPtr box, int value, cudaExtent size, Queue queue) {
  const CopyEnd to{.address = address_of(box.ptr), .pitch = box.pitch, .rows = box.ysize};
  return api::fill({to, extent_of(size), static_cast<uint8_t>(value)}, queue);
}

}  // namespace

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return copy_rows(at(to), at(from), {bytes}, kind, kAtOnce);
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return copy_rows(at(to), at(from), {bytes}, kind, in(stream));
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                         size_t width, size_t height, cudaMemcpyKind kind) {
  return copy_rows(at(to, to_pitch), at(from, from_pitch), {width, height}, kind, kAtOnce);
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  return copy_rows(at(to, to_pitch), at(from, from_pitch), {width, height}, kind, in(stream));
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
  return copy_to_symbol({symbol, bytes, offset, kind}, from, kAtOnce);
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_to_symbol({symbol, bytes, offset, kind}, from, in(stream));
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                                 cudaMemcpyKind kind) {
  return copy_from_symbol(to, {symbol, bytes, offset, kind}, kAtOnce);
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_from_symbol(to, {symbol, bytes, offset, kind}, in(stream));
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch,
                                size_t width, size_t height, cudaMemcpyKind kind) {
  return copy_array(in_array(to, x, y), {at(from, pitch)}, {width, height}, kind, kAtOnce);
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from,
                                     size_t pitch, size_t width, size_t height, cudaMemcpyKind kind,
                                     cudaStream_t stream) {
  return copy_array(in_array(to, x, y), {at(from, pitch)}, {width, height}, kind, in(stream));
}

cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t width, size_t height, cudaMemcpyKind kind) {
  return copy_array({at(to, pitch)}, in_array(from, x, y), {width, height}, kind, kAtOnce);
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                       size_t y, size_t width, size_t height, cudaMemcpyKind kind,
                                       cudaStream_t stream) {
  return copy_array({at(to, pitch)}, in_array(from, x, y), {width, height}, kind, in(stream));
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y,
                                     cudaArray_const_t from, size_t from_x, size_t from_y,
                                     size_t width, size_t height, cudaMemcpyKind kind) {
  return copy_array(in_array(to, to_x, to_y), in_array(from, from_x, from_y), {width, height}, kind,
                    kAtOnce);
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes,
                              cudaMemcpyKind kind) {
  return copy_array(in_array(to, x, y), {at(from)}, {bytes}, kind, kAtOnce, true);
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from,
                                   size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_array(in_array(to, x, y), {at(from)}, {bytes}, kind, in(stream), true);
}

cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                cudaMemcpyKind kind) {
  return copy_array({at(to)}, in_array(from, x, y), {bytes}, kind, kAtOnce, true);
}

cudaError_t cudaMemcpyFromArrayAsync(void* to, cudaArray_const_t from, size_t x, size_t y,
                                     size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_array({at(to)}, in_array(from, x, y), {bytes}, kind, in(stream), true);
}

cudaError_t cudaMemcpyArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from,
                                   size_t from_x, size_t from_y, size_t bytes,
                                   cudaMemcpyKind kind) {
  return copy_array(in_array(to, to_x, to_y), in_array(from, from_x, from_y), {bytes}, kind,
                    kAtOnce, true);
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
