// Stream-ordered allocation. A pool keeps no memory in reserve: it only counts what it gave out.
#include <algorithm>
#include <span>

#include "sim/runtime/call.h"
#include "sim/runtime/mistakes.h"
#include "sim/runtime/nodes.h"

using namespace warpsim;
using namespace warpsim::runtime;

namespace {

cudaMemPool_t create_pool(Context& context, uint32_t device) {
  return context.pools.add(std::make_shared<Pool>(device));
}

std::shared_ptr<Pool> pool_of(const Context& context, cudaMemPool_t handle) {
  return context.pools.at(handle, cudaErrorInvalidValue);
}

cudaMemPool_t pool_of_device(Context& context, int device, cudaMemPool_t Preferences::*which) {
  require_device(context, device);
  return context.with_preferences(device, [&](Preferences& preferences) {
    if (preferences.default_pool == nullptr) {
      preferences.default_pool = create_pool(context, device);
    }
    return preferences.*which != nullptr ? preferences.*which : preferences.default_pool;
  });
}

void* allocate(Context& context, size_t bytes, cudaMemPool_t handle, cudaStream_t stream) {
  const std::shared_ptr<Pool> pool = pool_of(context, handle);
  const bool captured = context.graphs.frontier_of(context.stream(stream)->id()) != nullptr;
  if (bytes == 0) {
    return nullptr;
  }
  if (captured) {
    const Node node = allocation_node(context, bytes, pool->device);
    enqueue(context, stream, node);
    return reinterpret_cast<void*>(node.memory->address);
  }
  const uint64_t address =
      context.allocate(bytes, memory::MemoryKind::Device, "cudaMallocAsync", pool->device);
  pool->most_bytes = std::max<uint64_t>(pool->most_bytes, pool->used_bytes += bytes);
  context.loans.put(
      address, std::shared_ptr<void>(nullptr, [pool, bytes](void*) { pool->used_bytes -= bytes; }));
  return reinterpret_cast<void*>(address);
}

bool is_switch(cudaMemPoolAttr attribute) {
  return attribute >= cudaMemPoolReuseFollowEventDependencies &&
         attribute <= cudaMemPoolReuseAllowInternalDependencies;
}

}  // namespace

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return call_device([&](Context& context) {
    out(pool) = pool_of_device(context, device, &Preferences::default_pool);
  });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return call_device([&](Context& context) {
    out(pool) = pool_of_device(context, device, &Preferences::chosen_pool);
  });
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
  return call_device([&](Context& context) {
    require_device(context, device);
    require(std::cmp_equal(pool_of(context, pool)->device, device));
    context.with_preferences(device,
                             [&](Preferences& preferences) { preferences.chosen_pool = pool; });
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return call_device([&](Context& context) {
    if (out(properties).location.type != cudaMemLocationTypeDevice) {
      refuse_unsupported("memory pools on the host");
    }
    require_device(context, properties->location.id);
    out(pool) = create_pool(context, properties->location.id);
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return call_device([&](Context& context) {
    context.with_preferences(pool_of(context, pool)->device, [&](Preferences& preferences) {
      require(pool != preferences.default_pool);
      preferences.chosen_pool = preferences.chosen_pool == pool ? nullptr : preferences.chosen_pool;
    });
    context.pools.remove(pool);
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t /*kept_bytes*/) {
  return call_device([&](Context& context) { pool_of(context, pool); });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void* value) {
  return call_device([&](Context& context) {
    const std::shared_ptr<Pool> pool = pool_of(context, handle);
    if (is_switch(attribute)) {
      pool->switches.at(attribute - cudaMemPoolReuseFollowEventDependencies) =
          out(static_cast<int*>(value));
    } else if (attribute == cudaMemPoolAttrReleaseThreshold) {
      pool->release_threshold = out(static_cast<uint64_t*>(value));
    } else {
      require((attribute == cudaMemPoolAttrUsedMemHigh ||
               attribute == cudaMemPoolAttrReservedMemHigh) &&
              out(static_cast<uint64_t*>(value)) == 0);
      pool->most_bytes = pool->used_bytes.load();
    }
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void* value) {
  return call_device([&](Context& context) {
    const std::shared_ptr<Pool> pool = pool_of(context, handle);
    if (is_switch(attribute)) {
      out(static_cast<int*>(value)) =
          pool->switches.at(attribute - cudaMemPoolReuseFollowEventDependencies);
      return;
    }
    uint64_t& number = out(static_cast<uint64_t*>(value));
    if (attribute == cudaMemPoolAttrReleaseThreshold) {
      number = pool->release_threshold;
    } else if (attribute == cudaMemPoolAttrUsedMemHigh ||
               attribute == cudaMemPoolAttrReservedMemHigh) {
      number = pool->most_bytes;
    } else {
      require(attribute == cudaMemPoolAttrUsedMemCurrent ||
              attribute == cudaMemPoolAttrReservedMemCurrent);
      number = pool->used_bytes;
    }
  });
}

// Access is kept for whole devices, so this opens more than the pool.
cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc* grants,
                                 size_t count) {
  return call_device([&](Context& context) {
    require(grants != nullptr || count == 0);
    for (const cudaMemAccessDesc& grant : std::span(grants, count)) {
      require_device(context, grant.location.id);
      context.device(grant.location.id)
          .set_peer(pool_of(context, pool)->device, grant.flags != cudaMemAccessFlagsProtNone);
    }
  });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  return call_device([&](Context& context) {
    out(pointer) = nullptr;
    *pointer = allocate(context, bytes, pool, stream);
  });
}

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t stream) {
  return call_device([&](Context& context) {
    out(pointer) = nullptr;
    const auto device = static_cast<int>(context.stream(stream)->device());
    *pointer = allocate(context, bytes, pool_of_device(context, device, &Preferences::chosen_pool),
                        stream);
  });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  return call_device([&](Context& context) {
    const uint64_t address = address_of(pointer);
    if (context.graphs.known_memory.find(address)) {
      return enqueue(context, stream, freeing_node(context, address));
    }
    const device::StreamPtr queue = context.stream(stream);
    require(context.graphs.frontier_of(queue->id()) == nullptr);
    if (pointer == nullptr) {
      return;
    }
    if (context.heap().kind_at(address) != memory::MemoryKind::Device) {
      refuse_free(context.memory(), address);
    }
    context.loans.remove(address);
    context.scheduler().submit(queue, device::Release{address});
  });
}
