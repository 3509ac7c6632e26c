// Stream-ordered allocation.
#include <span>

#include "sim/api/runtime/conversions.h"

using namespace warpsim;
using namespace warpsim::api;

namespace {

cudaError_t allocate(void** pointer, size_t bytes, std::optional<cuda::PoolHandle> pool,
                     cudaStream_t stream) {
  return call_device(
      [&](State& state) {
        out(pointer) = nullptr;
        *pointer = pointer_to(state.pools.allocate(bytes, pool, own(stream)));
      },
      "cudaMallocAsync");
}

}  // namespace

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return call([&](State& state) { out(pool) = ApiHandle(state.pools.default_of(device)); });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return call([&](State& state) { out(pool) = ApiHandle(state.pools.current_of(device)); });
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
  return call([&](State& state) { state.pools.make_current(device, own(pool)); });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return create(pool, [&](State& state) { return state.pools.create(own(out(properties))); });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return call_device([&](State& state) { state.pools.destroy(own(pool)); });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t kept_bytes) {
  return call_device([&](State& state) { state.pools.trim(own(pool), kept_bytes); });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return call_device([&](State& state) { state.pools.set_attribute(own(pool), attribute, value); });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return call_device([&](State& state) { state.pools.get_attribute(own(pool), attribute, value); });
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc* grants,
                                 size_t count) {
  return call_device([&](State& state) {
    require(grants != nullptr || count == 0);
    for (const cudaMemAccessDesc& grant : std::span(grants, count)) {
      state.pools.set_access(own(pool), own(grant.location), grant.flags);
    }
  });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  return allocate(pointer, bytes, own(pool), stream);
}

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t stream) {
  return allocate(pointer, bytes, std::nullopt, stream);
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  return call_device([&](State& state) { state.pools.free(address_of(pointer), own(stream)); });
}
