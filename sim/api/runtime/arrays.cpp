// Arrays.
#include "sim/api/runtime/conversions.h"

using namespace warpsim;
using namespace warpsim::api;

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                            cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format,
                              cudaExtent extent, unsigned flags) {
  return create(array, [&](State& state) {
    require(extent.width > 0);
    return state.arrays.create(own(out(format)), {extent.width, extent.height, extent.depth},
                               flags);
  });
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width,
                            size_t height, unsigned flags) {
  return cudaMalloc3DArray(array, format, {width, height, 0}, flags);
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  return call_device([&](State& state) {
    if (array != nullptr) {
      state.arrays.destroy(own(array));
    }
  });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags,
                             cudaArray_t array) {
  return call_device([&](State& state) {
    const cuda::Array found = state.arrays.at(own(array));
    give(format, theirs(found.image.format));
    give(extent, cudaExtent{found.size.width, found.size.height, found.size.depth});
    give(flags, found.flags);
  });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) {
  return call_device(
      [&](State& state) { out(format) = theirs(state.arrays.at(own(array)).image.format); });
}
