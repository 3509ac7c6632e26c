// Allocating memory, asking what a pointer is, and hints about managed memory.
#include <cstring>

#include "sim/api/driver/conversions.h"
#include "sim/cuda/managed.h"
#include "sim/cuda/mistakes.h"

using namespace warpsim;
using namespace warpsim::api;
using memory::MemoryKind;

namespace {

/// Unlike the runtime, the driver refuses to allocate nothing.
void** room_for(CUdeviceptr* address, size_t bytes) {
  return bytes == 0 ? nullptr : reinterpret_cast<void**>(address);
}

CUmemorytype type_of(MemoryKind kind) {
  const bool is_hosts = kind == MemoryKind::Pinned || kind == MemoryKind::Registered;
  return is_hosts ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
}

/// Without an allocation, each attribute has a value that stands for nothing.
void give_attribute(State& state, const std::optional<memory::Allocation>& found,
                    CUdeviceptr address, CUpointer_attribute attribute, void* room) {
  require(room != nullptr);
  const auto put = [&](auto value) {
    std::memset(room, 0, sizeof value);
    std::memcpy(room, &value, found ? sizeof value : 0);
  };
  const memory::Allocation allocation = found.value_or(memory::Allocation{});
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT: {
      const void* const owner = state.devices.heap().request_of(allocation).owner;
      return put(address_of(owner != nullptr ? owner : &state.contexts.primary(allocation.device)));
    }
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      return put(type_of(allocation.kind));
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
      return put(address);
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
      out(static_cast<CUdeviceptr*>(room)) =
          found && allocation.kind == MemoryKind::Device ? 0 : address;
      return;
    case CU_POINTER_ATTRIBUTE_BUFFER_ID:
    case CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID:
      return put(allocation.serial);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
    case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS:
      return put(allocation.kind == MemoryKind::Managed ? 1 : 0);
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      out(static_cast<int*>(room)) = found ? allocation.device : CU_DEVICE_INVALID;
      return;
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
      return put(allocation.address);
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
      return put(allocation.bytes);
    case CU_POINTER_ATTRIBUTE_MAPPED:
      return put(1);
    case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS:
      return put(CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READWRITE);
    // No memory can be shared with another process or device.
    case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
    case CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE:
    case CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES:
      return put(0);
    case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE:
      return put(state.pools.pool_of(allocation.address));
    default:
      require(attribute > 0 && attribute <= CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID);
      cuda::refuse_unsupported("the attributes of a pointer that tell how it is mapped");
  }
}

CUresult advise(CUdeviceptr address, size_t bytes, CUmem_advise advice, cuda::Location location) {
  return driver_call_device(
      [&](State& state) {
        cuda::advise(state.devices, state.captures, address, bytes, advice, location);
      },
      "cuMemAdvise");
}

CUresult prefetch(CUdeviceptr address, size_t bytes, cuda::Location location, unsigned flags,
                  CUstream stream) {
  return driver_call_device(
      [&](State& state) {
        require(flags == 0);
        cuda::prefetch(state.devices, state.streams, address, bytes, location, own(stream));
      },
      "cuMemPrefetchAsync");
}

}  // namespace

CUresult cuMemAlloc_v2(CUdeviceptr* address, size_t bytes) {
  return as_driver([&] { return cudaMalloc(room_for(address, bytes), bytes); });
}

CUresult cuMemAllocManaged(CUdeviceptr* address, size_t bytes, unsigned flags) {
  return as_driver([&] { return cudaMallocManaged(room_for(address, bytes), bytes, flags); });
}

CUresult cuMemAllocPitch_v2(CUdeviceptr* address, size_t* pitch, size_t width, size_t height,
                            unsigned element_bytes) {
  const bool is_valid = element_bytes == 4 || element_bytes == 8 || element_bytes == 16;
  return as_driver([&] {
    return cudaMallocPitch(room_for(address, is_valid ? width * height : 0), pitch, width, height);
  });
}

CUresult cuMemGetAddressRange_v2(CUdeviceptr* base, size_t* bytes, CUdeviceptr address) {
  return driver_call([&](State& state) {
    cuda::require_context();
    const std::optional<memory::Allocation> found = state.devices.memory().find(address);
    if (!found) {
      throw cuda::Refusal{cuda::Status::NotFound};
    }
    give(base, found->address);
    give(bytes, found->bytes);
  });
}

CUresult cuPointerGetAttribute(void* room, CUpointer_attribute attribute, CUdeviceptr address) {
  return driver_call([&](State& state) {
    const std::optional<memory::Allocation> found = state.devices.memory().find(address);
    require(found &&
            (attribute != CU_POINTER_ATTRIBUTE_HOST_POINTER || found->kind != MemoryKind::Device));
    give_attribute(state, found, address, attribute, room);
  });
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** rooms,
                                CUdeviceptr address) {
  return driver_call([&](State& state) {
    require(count > 0 && attributes != nullptr && rooms != nullptr);
    const std::optional<memory::Allocation> found = state.devices.memory().find(address);
    for (unsigned index = 0; index < count; ++index) {
      give_attribute(state, found, address, attributes[index], rooms[index]);
    }
  });
}

CUresult cuMemAdvise(CUdeviceptr address, size_t bytes, CUmem_advise advice, CUdevice device) {
  return advise(address, bytes, advice, cuda::Location::of_device(device));
}

WARPSIM_EXPORT CUresult cuMemAdvise_v2(CUdeviceptr address, size_t bytes, CUmem_advise advice,
                                       CUmemLocation location) {
  return advise(address, bytes, advice, own(location));
}

CUresult cuMemPrefetchAsync(CUdeviceptr address, size_t bytes, CUdevice device, CUstream stream) {
  return prefetch(address, bytes, cuda::Location::of_device(device), 0, stream);
}

WARPSIM_EXPORT CUresult cuMemPrefetchAsync_v2(CUdeviceptr address, size_t bytes,
                                              CUmemLocation location, unsigned flags,
                                              CUstream stream) {
  return prefetch(address, bytes, own(location), flags, stream);
}
