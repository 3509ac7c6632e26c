// Hints about managed memory.
#include "sim/cuda/managed.h"

#include "sim/api/runtime/conversions.h"

using namespace warpsim;
using namespace warpsim::api;

namespace {

cudaError_t advise(const void* pointer, size_t bytes, cudaMemoryAdvise advice,
                   cuda::Location location) {
  return call_device([&](State& state) {
    cuda::advise(state.devices, state.captures, address_of(pointer), bytes, advice, location);
  });
}

cudaError_t prefetch(const void* pointer, size_t bytes, cuda::Location location, unsigned flags,
                     cudaStream_t stream) {
  return call_device([&](State& state) {
    require(flags == 0);
    cuda::prefetch(state.devices, state.streams, address_of(pointer), bytes, location, own(stream));
  });
}

}  // namespace

#if CUDART_VERSION >= 13000
cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise advice,
                          cudaMemLocation location) {
  return advise(pointer, bytes, advice, own(location));
}

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, cudaMemLocation location,
                                 unsigned flags, cudaStream_t stream) {
  return prefetch(pointer, bytes, own(location), flags, stream);
}
#else
cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise advice, int device) {
  return advise(pointer, bytes, advice, cuda::Location::of_device(device));
}

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, int device,
                                 cudaStream_t stream) {
  return prefetch(pointer, bytes, cuda::Location::of_device(device), 0, stream);
}
#endif

#if CUDART_VERSION >= 12020 && CUDART_VERSION < 13000
cudaError_t cudaMemAdvise_v2(const void* pointer, size_t bytes, cudaMemoryAdvise advice,
                             cudaMemLocation location) {
  return advise(pointer, bytes, advice, own(location));
}

cudaError_t cudaMemPrefetchAsync_v2(const void* pointer, size_t bytes, cudaMemLocation location,
                                    unsigned flags, cudaStream_t stream) {
  return prefetch(pointer, bytes, own(location), flags, stream);
}
#endif

cudaError_t cudaMemRangeGetAttributes(void** data, size_t* sizes, cudaMemRangeAttribute* attributes,
                                      size_t count, const void* pointer, size_t bytes) {
  return call_device([&](State& state) {
    require(data != nullptr && sizes != nullptr && attributes != nullptr);
    for (size_t i = 0; i < count; ++i) {
      require(data[i] != nullptr && sizes[i] > 0 && sizes[i] % sizeof(int) == 0);
      cuda::read_advice(state.devices, address_of(pointer), bytes, attributes[i],
                        {static_cast<int*>(data[i]), sizes[i] / sizeof(int)});
    }
  });
}

cudaError_t cudaMemRangeGetAttribute(void* data, size_t size, cudaMemRangeAttribute attribute,
                                     const void* pointer, size_t bytes) {
  return cudaMemRangeGetAttributes(&data, &size, &attribute, 1, pointer, bytes);
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t bytes,
                                     unsigned flags) {
  return call_device([&](State& state) {
    cuda::attach(state.devices, state.streams, address_of(pointer), bytes, flags, own(stream));
  });
}
