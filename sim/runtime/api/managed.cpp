// Hints about managed memory. Host and device share one copy of it here, so it moves only in time.
#include <algorithm>
#include <span>

#include "sim/runtime/call.h"
#include "sim/runtime/nodes.h"

using namespace warpsim;
using namespace warpsim::runtime;
using device::Advice;
using device::Processor;

static_assert(device::kHostProcessor == cudaCpuDeviceId);
static_assert(device::kNoProcessor == cudaInvalidDeviceId);

namespace {

memory::Allocation require_managed(Context& context, const void* pointer, size_t bytes) {
  const auto allocation = context.memory().find(address_of(pointer));
  require(allocation && allocation->kind == memory::MemoryKind::Managed && bytes > 0 &&
          allocation->holds(address_of(pointer), bytes));
  return *allocation;
}

void require_processor(Processor processor) {
  if (processor != device::kHostProcessor) {
    require_device(Context::current(), processor);
  }
}

#if CUDART_VERSION >= 12020
Processor processor_at(cudaMemLocation location) {
  if (location.type == cudaMemLocationTypeInvalid) {
    return device::kNoProcessor;
  }
  return location.type == cudaMemLocationTypeDevice ? location.id : device::kHostProcessor;
}

cudaMemLocationType location_type_of(Processor processor) {
  if (processor == device::kNoProcessor) {
    return cudaMemLocationTypeInvalid;
  }
  return processor == device::kHostProcessor ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
}
#endif

void apply(Advice& held, cudaMemoryAdvise advice, Processor processor) {
  switch (advice) {
    case cudaMemAdviseSetReadMostly:
    case cudaMemAdviseUnsetReadMostly:
      held.read_mostly = advice == cudaMemAdviseSetReadMostly;
      return;
    case cudaMemAdviseSetPreferredLocation:
      require_processor(processor);
      held.preferred = processor;
      return;
    case cudaMemAdviseUnsetPreferredLocation:
      held.preferred = device::kNoProcessor;
      return;
    case cudaMemAdviseSetAccessedBy:
    case cudaMemAdviseUnsetAccessedBy:
      require_processor(processor);
      if (processor == device::kHostProcessor) {
        held.accessed_by_host = advice == cudaMemAdviseSetAccessedBy;
      } else {
        held.accessed_by_devices &= ~(1U << processor);
        held.accessed_by_devices |= advice == cudaMemAdviseSetAccessedBy ? 1U << processor : 0;
      }
      return;
  }
  throw Refusal{cudaErrorInvalidValue};
}

cudaError_t advise(const void* pointer, size_t bytes, cudaMemoryAdvise advice,
                   Processor processor) {
  return call_device([&](Context& context) {
    require_managed(context, pointer, bytes);
    context.heap().advise(address_of(pointer), bytes,
                          [&](Advice& held) { apply(held, advice, processor); });
  });
}

cudaError_t prefetch(const void* pointer, size_t bytes, Processor processor, unsigned flags,
                     cudaStream_t stream) {
  return call_device([&](Context& context) {
    require(flags == 0);
    require_managed(context, pointer, bytes);
    require_processor(processor);
    enqueue(context, stream, {.command = device::Prefetch{address_of(pointer), bytes, processor}});
    context.heap().advise(address_of(pointer), bytes,
                          [&](Advice& held) { held.last_prefetch = processor; });
  });
}

int single_value_of(const Advice& advice, cudaMemRangeAttribute attribute) {
  switch (attribute) {
    case cudaMemRangeAttributeReadMostly:
      return advice.read_mostly ? 1 : 0;
    case cudaMemRangeAttributePreferredLocation:
      return advice.preferred;
    case cudaMemRangeAttributeLastPrefetchLocation:
      return advice.last_prefetch;
#if CUDART_VERSION >= 12020
    case cudaMemRangeAttributePreferredLocationType:
      return location_type_of(advice.preferred);
    case cudaMemRangeAttributePreferredLocationId:
      return advice.preferred;
    case cudaMemRangeAttributeLastPrefetchLocationType:
      return location_type_of(advice.last_prefetch);
    case cudaMemRangeAttributeLastPrefetchLocationId:
      return advice.last_prefetch;
#endif
    default:
      throw Refusal{cudaErrorInvalidValue};
  }
}

void write_attribute(const Advice& advice, cudaMemRangeAttribute attribute, void* data,
                     size_t bytes) {
  require(data != nullptr && bytes > 0 && bytes % sizeof(int) == 0);
  const std::span values(static_cast<int*>(data), bytes / sizeof(int));
  if (attribute != cudaMemRangeAttributeAccessedBy) {
    require(values.size() == 1);
    values[0] = single_value_of(advice, attribute);
    return;
  }
  std::fill(values.begin(), values.end(), cudaInvalidDeviceId);
  size_t used = 0;
  for (uint32_t left = advice.accessed_by_devices; left != 0 && used < values.size();
       left &= left - 1) {
    values[used++] = std::countr_zero(left);
  }
  if (advice.accessed_by_host && used < values.size()) {
    values[used] = cudaCpuDeviceId;
  }
}

}  // namespace

#if CUDART_VERSION >= 13000
cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise advice,
                          cudaMemLocation location) {
  return advise(pointer, bytes, advice, processor_at(location));
}

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, cudaMemLocation location,
                                 unsigned flags, cudaStream_t stream) {
  return prefetch(pointer, bytes, processor_at(location), flags, stream);
}
#else
cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise advice, int device) {
  return advise(pointer, bytes, advice, device);
}

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, int device,
                                 cudaStream_t stream) {
  return prefetch(pointer, bytes, device, 0, stream);
}
#endif

#if CUDART_VERSION >= 12020 && CUDART_VERSION < 13000
cudaError_t cudaMemAdvise_v2(const void* pointer, size_t bytes, cudaMemoryAdvise advice,
                             cudaMemLocation location) {
  return advise(pointer, bytes, advice, processor_at(location));
}

cudaError_t cudaMemPrefetchAsync_v2(const void* pointer, size_t bytes, cudaMemLocation location,
                                    unsigned flags, cudaStream_t stream) {
  return prefetch(pointer, bytes, processor_at(location), flags, stream);
}
#endif

cudaError_t cudaMemRangeGetAttributes(void** data, size_t* sizes, cudaMemRangeAttribute* attributes,
                                      size_t count, const void* pointer, size_t bytes) {
  return call_device([&](Context& context) {
    require(data != nullptr && sizes != nullptr && attributes != nullptr);
    require_managed(context, pointer, bytes);
    const Advice advice = context.heap().advice_for(address_of(pointer), bytes);
    for (size_t i = 0; i < count; ++i) {
      write_attribute(advice, attributes[i], data[i], sizes[i]);
    }
  });
}

cudaError_t cudaMemRangeGetAttribute(void* data, size_t size, cudaMemRangeAttribute attribute,
                                     const void* pointer, size_t bytes) {
  return cudaMemRangeGetAttributes(&data, &size, &attribute, 1, pointer, bytes);
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t bytes,
                                     unsigned flags) {
  return call_device([&](Context& context) {
    const bool legacy = context.stream(stream)->kind() == device::StreamKind::Legacy;
    require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost ||
            (flags == cudaMemAttachSingle && !legacy));
    const memory::Allocation whole = require_managed(context, pointer, 1);
    require(whole.address == address_of(pointer) && (bytes == 0 || bytes == whole.bytes));
  });
}
