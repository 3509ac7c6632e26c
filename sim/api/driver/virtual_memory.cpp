// Virtual memory management.
#include <span>

#include "sim/api/driver/conversions.h"
#include "sim/cuda/mistakes.h"

using namespace warpsim;
using namespace warpsim::api;
using cuda::PhysicalHandle;

namespace {

uint32_t device_of(State& state, const CUmemAllocationProp* properties) {
  const CUmemAllocationProp& p = out(properties);
  require(p.type == CU_MEM_ALLOCATION_TYPE_PINNED && own(p.location).is_valid());
  if (p.location.type != CU_MEM_LOCATION_TYPE_DEVICE) {
    cuda::refuse_unsupported("mapping the host's memory (cuMemCreate)");
  }
  return state.devices.at(p.location.id).number();
}

}  // namespace

CUresult cuMemGetAllocationGranularity(size_t* bytes, const CUmemAllocationProp* properties,
                                       CUmemAllocationGranularity_flags kind) {
  return driver_call([&](State&) {
    require(properties != nullptr && kind <= CU_MEM_ALLOC_GRANULARITY_RECOMMENDED);
    out(bytes) = cuda::VirtualMemory::kGranuleBytes;
  });
}

// The address that the program would like is only a hint.
CUresult cuMemAddressReserve(CUdeviceptr* address, size_t bytes, size_t alignment,
                             CUdeviceptr /*wanted*/, unsigned long long flags) {
  return driver_call([&](State& state) {
    require(address != nullptr && flags == 0);
    *address = state.virtual_memory.reserve(bytes, alignment);
  });
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t bytes) {
  return driver_call([&](State& state) { state.virtual_memory.unreserve(address, bytes); });
}

CUresult cuMemCreate(CUmemGenericAllocationHandle* handle, size_t bytes,
                     const CUmemAllocationProp* properties, unsigned long long flags) {
  return driver_call([&](State& state) {
    require(handle != nullptr && flags == 0);
    const uint32_t device = device_of(state, properties);
    *handle = static_cast<uint64_t>(state.virtual_memory.create(bytes, device, *properties));
  });
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
  return driver_call([&](State& state) { state.virtual_memory.release(PhysicalHandle{handle}); });
}

CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle* handle, void* address) {
  return driver_call([&](State& state) {
    require(handle != nullptr);
    *handle = static_cast<uint64_t>(state.virtual_memory.retain(address_of(address)));
  });
}

CUresult cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp* properties,
                                                CUmemGenericAllocationHandle handle) {
  return driver_call([&](State& state) {
    out(properties) = std::any_cast<CUmemAllocationProp>(
        state.virtual_memory.description_of(PhysicalHandle{handle}));
  });
}

CUresult cuMemMap(CUdeviceptr address, size_t bytes, size_t offset,
                  CUmemGenericAllocationHandle handle, unsigned long long flags) {
  return driver_call([&](State& state) {
    require(flags == 0);
    require(offset == 0, cuda::Status::NotSupported);
    state.virtual_memory.map(address, bytes, PhysicalHandle{handle});
  });
}

CUresult cuMemUnmap(CUdeviceptr address, size_t bytes) {
  return driver_call([&](State& state) { state.virtual_memory.unmap(address, bytes); });
}

CUresult cuMemSetAccess(CUdeviceptr address, size_t bytes, const CUmemAccessDesc* grants,
                        size_t count) {
  return driver_call([&](State& state) {
    require(grants != nullptr && count != 0);
    for (const CUmemAccessDesc& grant : std::span(grants, count)) {
      state.virtual_memory.set_access(address, bytes, own(grant.location), grant.flags);
    }
  });
}

CUresult cuMemGetAccess(unsigned long long* flags, const CUmemLocation* location,
                        CUdeviceptr address) {
  return driver_call(
      [&](State& state) { out(flags) = state.virtual_memory.access(address, own(out(location))); });
}
