// Allocating, registering and freeing memory, and asking what a pointer is.
#include <algorithm>
#include <string_view>

#include "shared/records/named_buffers.h"
#include "sim/api/call.h"
#include "sim/cuda/mistakes.h"

using namespace warpsim;
using namespace warpsim::api;
using memory::MemoryKind;

namespace {

cudaError_t allocate(void** pointer, size_t bytes, MemoryKind kind, const char* origin,
                     unsigned flags = 0) {
  return call_device(
      [&](State& state) {
        out(pointer) = nullptr;
        *pointer = pointer_to(state.allocations.allocate(bytes, kind, origin, flags));
      },
      origin);
}

cudaMemoryType type_of(MemoryKind kind) {
  switch (kind) {
    case MemoryKind::Device:
      return cudaMemoryTypeDevice;
    case MemoryKind::Managed:
      return cudaMemoryTypeManaged;
    default:
      return cudaMemoryTypeHost;
  }
}

int allocate_named(void** pointer, size_t bytes, const char* name) {
  return call_device([&](State& state) {
    const std::string label = std::string(NamedBuffers::kLabel) + name;
    const auto address = state.devices.heap().allocate_labelled(
        {.bytes = bytes, .device = state.devices.current().number()}, label);
    require(address.has_value(), cudaErrorMemoryAllocation);
    out(pointer) = reinterpret_cast<void*>(*address);
  });
}

}  // namespace

cudaError_t cudaGetExportTable(const void** table, const cudaUUID_t* id) {
  static constexpr NamedBuffers kNamedBuffers{allocate_named};
  return call([&](State& /*state*/) {
    require(id != nullptr);
    if (!std::ranges::equal(id->bytes, NamedBuffers::kId)) {
      cuda::refuse_unsupported("the driver's private interfaces (cudaGetExportTable)");
    }
    out(table) = &kNamedBuffers;
  });
}

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  return allocate(pointer, bytes, MemoryKind::Device, "cudaMalloc");
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return call_device([&](State& state) {
    require(pointer != nullptr && pitch != nullptr);
    const auto made = state.allocations.allocate_pitched({width, height}, "cudaMallocPitch");
    *pointer = pointer_to(made.address);
    *pitch = made.pitch;
  });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pointer, cudaExtent extent) {
  return call_device([&](State& state) {
    require(pointer != nullptr);
    const auto made = state.allocations.allocate_pitched(
        {extent.width, extent.height, extent.depth}, "cudaMalloc3D");
    *pointer = {pointer_to(made.address), made.pitch, extent.width, extent.height};
  });
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned flags) {
  const bool is_valid = flags == cudaMemAttachGlobal || flags == cudaMemAttachHost;
  return allocate(is_valid ? pointer : nullptr, bytes, MemoryKind::Managed, "cudaMallocManaged");
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
  return allocate(pointer, bytes, MemoryKind::Pinned, "cudaMallocHost");
}

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  return allocate(pointer, bytes, MemoryKind::Pinned, "cudaHostAlloc", flags);
}

cudaError_t cudaFree(void* pointer) {
  return call_device([&](State& state) { state.allocations.free(address_of(pointer)); });
}

cudaError_t cudaFreeHost(void* pointer) {
  return call_device([&](State& state) { state.allocations.free_host(address_of(pointer)); });
}

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned flags) {
  return call_device([&](State& state) { state.allocations.register_host(pointer, bytes, flags); });
}

cudaError_t cudaHostUnregister(void* pointer) {
  return call_device([&](State& state) { state.allocations.unregister_host(address_of(pointer)); });
}

cudaError_t cudaHostGetDevicePointer(void** on_device, void* on_host, unsigned flags) {
  return call_device([&](State& state) {
    require(flags == 0);
    state.allocations.require_mapped(address_of(on_host));
    out(on_device) = on_host;
  });
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* pointer) {
  return call_device(
      [&](State& state) { out(flags) = state.allocations.host_flags(address_of(pointer)); });
}

cudaError_t cudaMemGetInfo(size_t* free_bytes, size_t* total_bytes) {
  return call_device([&](State& state) {
    give(free_bytes, state.devices.memory().free_device_bytes(state.devices.current().number()));
    give(total_bytes, state.devices.current().gpu().memory_bytes);
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return call([&](State& state) {
    const auto allocation = state.devices.memory().find(address_of(pointer));
    const cudaMemoryType type = allocation ? type_of(allocation->kind) : cudaMemoryTypeUnregistered;
    void* same = const_cast<void*>(pointer);
    out(attributes) = {
        .type = type,
        .device = allocation ? static_cast<int>(allocation->device) : cudaInvalidDeviceId,
        .devicePointer = allocation ? same : nullptr,
        .hostPointer = type == cudaMemoryTypeDevice ? nullptr : same};
  });
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  return call_device([&](State& state) {
    out(pointer) =
        reinterpret_cast<void*>(state.libraries.variable(state.devices.current(), symbol).address);
  });
}

cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
  return call_device([&](State& state) {
    out(bytes) = state.libraries.variable(state.devices.current(), symbol).bytes;
  });
}
