// Allocating, registering and freeing memory, and asking what a pointer is.
#include <algorithm>
#include <string_view>

#include "shared/bits.h"
#include "shared/run/named_buffers.h"
#include "sim/runtime/call.h"
#include "sim/runtime/mistakes.h"
#include "sim/runtime/registry.h"

using namespace warpsim;
using namespace warpsim::runtime;
using memory::MemoryKind;

namespace {

constexpr size_t kPitchUnitBytes = 512;

void* allocate(Context& context, size_t bytes, MemoryKind kind, std::string_view origin,
               unsigned flags = 0) {
  if (bytes == 0) {
    return nullptr;
  }
  context.graphs.refuse_unsafe(origin);
  return reinterpret_cast<void*>(
      context.allocate(bytes, kind, origin, context.device().number(), flags));
}

cudaPitchedPtr allocate_pitched(Context& context, cudaExtent extent, std::string_view origin) {
  const size_t pitch = round_up(extent.width, kPitchUnitBytes);
  size_t bytes = 0;
  require(pitch >= extent.width && !__builtin_mul_overflow(pitch, extent.height, &bytes) &&
              !__builtin_mul_overflow(bytes, extent.depth, &bytes),
          cudaErrorMemoryAllocation);
  return {allocate(context, bytes, MemoryKind::Device, origin), bytes == 0 ? 0 : pitch,
          extent.width, extent.height};
}

/// Queued work may still use the memory, so this waits for it, as a GPU's driver does.
void release(Context& context, const void* pointer) {
  context.graphs.refuse_unsafe("A call that frees memory");
  context.synchronize_all();
  require_no_fault(context);
  const uint64_t address = address_of(pointer);
  context.loans.remove(address);
  require(context.graphs.known_memory.find(address) ? context.graphs.live_memory.remove(address)
                                                    : context.heap().free(address));
}

memory::Allocation page_locked_at(Context& context, const void* pointer) {
  const auto allocation = context.memory().find(address_of(pointer));
  require(allocation && allocation->kind != MemoryKind::Device);
  return *allocation;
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
  return call_device([&](Context& context) {
    const std::string label = std::string(NamedBuffers::kLabel) + name;
    const auto address = context.heap().allocate_labelled(bytes, label, context.device().number());
    require(address.has_value(), cudaErrorMemoryAllocation);
    out(pointer) = reinterpret_cast<void*>(*address);
  });
}

}  // namespace

cudaError_t cudaGetExportTable(const void** table, const cudaUUID_t* id) {
  static constexpr NamedBuffers kNamedBuffers{allocate_named};
  return call([&](Context& /*context*/) {
    require(id != nullptr);
    if (!std::ranges::equal(id->bytes, NamedBuffers::kId)) {
      refuse_unsupported("the driver's private interfaces (cudaGetExportTable)");
    }
    out(table) = &kNamedBuffers;
  });
}

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  return call_device([&](Context& context) {
    out(pointer) = nullptr;
    *pointer = allocate(context, bytes, MemoryKind::Device, "cudaMalloc");
  });
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return call_device([&](Context& context) {
    require(pointer != nullptr && pitch != nullptr);
    const cudaPitchedPtr made = allocate_pitched(context, {width, height, 1}, "cudaMallocPitch");
    *pointer = made.ptr;
    *pitch = made.pitch;
  });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pointer, cudaExtent extent) {
  return call_device([&](Context& context) {
    require(pointer != nullptr);
    *pointer = allocate_pitched(context, extent, "cudaMalloc3D");
  });
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned flags) {
  return call_device([&](Context& context) {
    require(pointer != nullptr && (flags == cudaMemAttachGlobal || flags == cudaMemAttachHost));
    *pointer = allocate(context, bytes, MemoryKind::Managed, "cudaMallocManaged");
  });
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
  return call_device([&](Context& context) {
    require(pointer != nullptr);
    *pointer = allocate(context, bytes, MemoryKind::Pinned, "cudaMallocHost");
  });
}

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  return call_device([&](Context& context) {
    require(pointer != nullptr);
    require_flags(flags, cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined);
    *pointer = allocate(context, bytes, MemoryKind::Pinned, "cudaHostAlloc", flags);
  });
}

cudaError_t cudaFree(void* pointer) {
  return call_device([&](Context& context) {
    if (pointer != nullptr) {
      const auto kind = context.heap().kind_at(address_of(pointer));
      if (kind != MemoryKind::Device && kind != MemoryKind::Managed) {
        refuse_free(context.memory(), address_of(pointer));
      }
      release(context, pointer);
    }
  });
}

cudaError_t cudaFreeHost(void* pointer) {
  return call_device([&](Context& context) {
    if (pointer != nullptr) {
      if (context.heap().kind_at(address_of(pointer)) != MemoryKind::Pinned) {
        refuse_free_host(context.memory(), address_of(pointer));
      }
      release(context, pointer);
    }
  });
}

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned flags) {
  return call_device([&](Context& context) {
    require_flags(flags, cudaHostRegisterPortable | cudaHostRegisterMapped |
                             cudaHostRegisterIoMemory | cudaHostRegisterReadOnly);
    const uint64_t address = address_of(pointer);
    const auto known = context.memory().find(address);
    require(pointer != nullptr && address + bytes > address &&
            (!known || known->kind == MemoryKind::Registered));
    require(context.heap().lend(static_cast<std::byte*>(pointer), bytes, "cudaHostRegister", flags,
                                context.device().number()),
            cudaErrorHostMemoryAlreadyRegistered);
  });
}

cudaError_t cudaHostUnregister(void* pointer) {
  return call_device([&](Context& context) {
    require(pointer != nullptr);
    require(context.memory().find(address_of(pointer)).has_value(),
            cudaErrorHostMemoryNotRegistered);
    require(context.heap().kind_at(address_of(pointer)) == MemoryKind::Registered);
    release(context, pointer);
  });
}

cudaError_t cudaHostGetDevicePointer(void** on_device, void* on_host, unsigned flags) {
  return call_device([&](Context& context) {
    require(flags == 0);
    page_locked_at(context, on_host);
    out(on_device) = on_host;
  });
}

// With unified addressing, all page-locked memory is mapped.
cudaError_t cudaHostGetFlags(unsigned* flags, void* pointer) {
  return call_device([&](Context& context) {
    out(flags) = context.heap().flags_of(page_locked_at(context, pointer)) | cudaHostAllocMapped;
  });
}

cudaError_t cudaMemGetInfo(size_t* free_bytes, size_t* total_bytes) {
  return call_device([&](Context& context) {
    give(free_bytes, context.memory().free_device_bytes(context.device().number()));
    give(total_bytes, context.device().gpu().memory_bytes);
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return call([&](Context& context) {
    const auto allocation = context.memory().find(address_of(pointer));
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
  return call_device([&](Context& context) {
    out(pointer) =
        reinterpret_cast<void*>(Registry::instance().variable(context.device(), symbol).address);
  });
}

cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
  return call_device([&](Context& context) {
    out(bytes) = Registry::instance().variable(context.device(), symbol).bytes;
  });
}
