// Every form of cuMemcpy and cuMemset.
#include "sim/api/driver/conversions.h"
#include "sim/api/queueing.h"

using namespace warpsim;
using namespace warpsim::api;
using cuda::CopyEnd;

namespace {

CopyEnd anywhere(CUdeviceptr address) { return {CopyEnd::Side::Any, address}; }
CopyEnd on_device(CUdeviceptr address) { return {CopyEnd::Side::Device, address}; }
CopyEnd on_host(const void* pointer) { return {CopyEnd::Side::Host, address_of(pointer)}; }
CopyEnd in_array(CUarray array, size_t offset) { return {.array = own(array), .x_bytes = offset}; }

CUresult copy_bytes(CopyEnd to, CopyEnd from, size_t bytes, Queue queue,
                    const char* function = __builtin_FUNCTION()) {
  const auto describe = [&](State&) { return cuda::CopyParams{to, from, {bytes}}; };
  return as_driver([&] { return copy({bytes}, queue, describe); }, function);
}

template <class Description>
CUresult copy_box(const Description* description, Queue queue,
                  const char* function = __builtin_FUNCTION()) {
  return driver_call(
      [&](State&) {
        const cuda::CopyParams params = copy_of(out(description));
        return copy(params.extent, queue, [&](State&) { return params; });
      },
      function);
}

/// `width` counts values.
template <class Value>
CUresult fill_rows(CUdeviceptr to, size_t pitch, Value value, size_t width, size_t height,
                   Queue queue, const char* function = __builtin_FUNCTION()) {
  const cuda::FillParams params{
      {.address = to, .pitch = pitch}, {width * sizeof value, height}, value, sizeof value};
  return as_driver([&] { return fill(params, queue); }, function);
}

}  // namespace

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return copy_bytes(anywhere(to), anywhere(from), bytes, kAtOnce);
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copy_bytes(anywhere(to), anywhere(from), bytes, in(stream));
}

CUresult cuMemcpyPeer(CUdeviceptr to, CUcontext /*to_context*/, CUdeviceptr from,
                      CUcontext /*from_context*/, size_t bytes) {
  return copy_bytes(on_device(to), on_device(from), bytes, kAtOnce);
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext /*to_context*/, CUdeviceptr from,
                           CUcontext /*from_context*/, size_t bytes, CUstream stream) {
  return copy_bytes(on_device(to), on_device(from), bytes, in(stream));
}

CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void* from, size_t bytes) {
  return copy_bytes(on_device(to), on_host(from), bytes, kAtOnce);
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  return copy_bytes(on_device(to), on_host(from), bytes, in(stream));
}

CUresult cuMemcpyDtoH_v2(void* to, CUdeviceptr from, size_t bytes) {
  return copy_bytes(on_host(to), on_device(from), bytes, kAtOnce);
}

CUresult cuMemcpyDtoHAsync_v2(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copy_bytes(on_host(to), on_device(from), bytes, in(stream));
}

CUresult cuMemcpyDtoD_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return copy_bytes(on_device(to), on_device(from), bytes, kAtOnce);
}

CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copy_bytes(on_device(to), on_device(from), bytes, in(stream));
}

CUresult cuMemcpyHtoA_v2(CUarray to, size_t to_offset, const void* from, size_t bytes) {
  return copy_bytes(in_array(to, to_offset), on_host(from), bytes, kAtOnce);
}

CUresult cuMemcpyHtoAAsync_v2(CUarray to, size_t to_offset, const void* from, size_t bytes,
                              CUstream stream) {
  return copy_bytes(in_array(to, to_offset), on_host(from), bytes, in(stream));
}

CUresult cuMemcpyAtoH_v2(void* to, CUarray from, size_t from_offset, size_t bytes) {
  return copy_bytes(on_host(to), in_array(from, from_offset), bytes, kAtOnce);
}

CUresult cuMemcpyAtoHAsync_v2(void* to, CUarray from, size_t from_offset, size_t bytes,
                              CUstream stream) {
  return copy_bytes(on_host(to), in_array(from, from_offset), bytes, in(stream));
}

CUresult cuMemcpyDtoA_v2(CUarray to, size_t to_offset, CUdeviceptr from, size_t bytes) {
  return copy_bytes(in_array(to, to_offset), on_device(from), bytes, kAtOnce);
}

CUresult cuMemcpyAtoD_v2(CUdeviceptr to, CUarray from, size_t from_offset, size_t bytes) {
  return copy_bytes(on_device(to), in_array(from, from_offset), bytes, kAtOnce);
}

CUresult cuMemcpyAtoA_v2(CUarray to, size_t to_offset, CUarray from, size_t from_offset,
                         size_t bytes) {
  return copy_bytes(in_array(to, to_offset), in_array(from, from_offset), bytes, kAtOnce);
}

CUresult cuMemcpy2D_v2(const CUDA_MEMCPY2D* copy) { return copy_box(copy, kAtOnce); }

CUresult cuMemcpy2DAsync_v2(const CUDA_MEMCPY2D* copy, CUstream stream) {
  return copy_box(copy, in(stream));
}

CUresult cuMemcpy2DUnaligned_v2(const CUDA_MEMCPY2D* copy) { return copy_box(copy, kAtOnce); }

CUresult cuMemcpy3D_v2(const CUDA_MEMCPY3D* copy) { return copy_box(copy, kAtOnce); }

CUresult cuMemcpy3DAsync_v2(const CUDA_MEMCPY3D* copy, CUstream stream) {
  return copy_box(copy, in(stream));
}

CUresult cuMemcpy3DPeer(const CUDA_MEMCPY3D_PEER* copy) { return copy_box(copy, kAtOnce); }

CUresult cuMemcpy3DPeerAsync(const CUDA_MEMCPY3D_PEER* copy, CUstream stream) {
  return copy_box(copy, in(stream));
}

CUresult cuMemsetD8_v2(CUdeviceptr to, unsigned char value, size_t count) {
  return fill_rows(to, 0, value, count, 1, kAtOnce);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count, CUstream stream) {
  return fill_rows(to, 0, value, count, 1, in(stream));
}

CUresult cuMemsetD2D8_v2(CUdeviceptr to, size_t pitch, unsigned char value, size_t width,
                         size_t height) {
  return fill_rows(to, pitch, value, width, height, kAtOnce);
}

CUresult cuMemsetD2D8Async(CUdeviceptr to, size_t pitch, unsigned char value, size_t width,
                           size_t height, CUstream stream) {
  return fill_rows(to, pitch, value, width, height, in(stream));
}

CUresult cuMemsetD16_v2(CUdeviceptr to, unsigned short value, size_t count) {
  return fill_rows(to, 0, value, count, 1, kAtOnce);
}

CUresult cuMemsetD16Async(CUdeviceptr to, unsigned short value, size_t count, CUstream stream) {
  return fill_rows(to, 0, value, count, 1, in(stream));
}

CUresult cuMemsetD2D16_v2(CUdeviceptr to, size_t pitch, unsigned short value, size_t width,
                          size_t height) {
  return fill_rows(to, pitch, value, width, height, kAtOnce);
}

CUresult cuMemsetD2D16Async(CUdeviceptr to, size_t pitch, unsigned short value, size_t width,
                            size_t height, CUstream stream) {
  return fill_rows(to, pitch, value, width, height, in(stream));
}

CUresult cuMemsetD32_v2(CUdeviceptr to, unsigned value, size_t count) {
  return fill_rows(to, 0, value, count, 1, kAtOnce);
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream) {
  return fill_rows(to, 0, value, count, 1, in(stream));
}

CUresult cuMemsetD2D32_v2(CUdeviceptr to, size_t pitch, unsigned value, size_t width,
                          size_t height) {
  return fill_rows(to, pitch, value, width, height, kAtOnce);
}

CUresult cuMemsetD2D32Async(CUdeviceptr to, size_t pitch, unsigned value, size_t width,
                            size_t height, CUstream stream) {
  return fill_rows(to, pitch, value, width, height, in(stream));
}
