// Streams, and the host functions that they run.
#include <algorithm>

#include "sim/runtime/call.h"
#include "sim/runtime/nodes.h"

using namespace warpsim;
using namespace warpsim::runtime;

namespace {

constexpr int kLeastPriority = 0;
constexpr int kGreatestPriority = -5;

device::StreamPtr uncaptured(Context& context, cudaStream_t handle) {
  device::StreamPtr stream = context.stream(handle);
  context.graphs.refuse_if_captured(*stream);
  return stream;
}

}  // namespace

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return call_device([&](Context&) {
    if (least != nullptr) {
      *least = kLeastPriority;
    }
    if (greatest != nullptr) {
      *greatest = kGreatestPriority;
    }
  });
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return call_device([&](Context& context) {
    require(stream != nullptr);
    require_flags(flags, cudaStreamNonBlocking);
    *stream = context.streams.add(context.scheduler().create_stream(
        flags == 0 ? device::StreamKind::Blocking : device::StreamKind::NonBlocking,
        std::clamp(priority, kGreatestPriority, kLeastPriority), context.device().number()));
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, kLeastPriority);
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return call_device([&](Context& context) {
    const uint64_t id = context.stream(stream)->id();
    require(context.streams.remove(stream), cudaErrorInvalidResourceHandle);
    context.with_preferences(
        [&](Preferences& preferences) { preferences.stream_attributes.erase(id); });
  });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return call_device([&](Context& context) { out(priority) = context.stream(stream)->priority(); });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return call_device([&](Context& context) {
    const bool blocks = context.stream(stream)->kind() != device::StreamKind::NonBlocking;
    out(flags) = blocks ? cudaStreamDefault : cudaStreamNonBlocking;
  });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return call_device([&](Context& context) { out(id) = context.stream(stream)->id(); });
}

#if CUDART_VERSION >= 12080
cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
  return call_device(
      [&](Context& context) { out(device) = static_cast<int>(context.stream(stream)->device()); });
}
#endif

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   const cudaStreamAttrValue* value) {
  return call_device([&](Context& context) {
    require(value != nullptr);
    const uint64_t id = context.stream(stream)->id();
    context.with_preferences(
        [&](Preferences& preferences) { preferences.stream_attributes[id][attribute] = *value; });
  });
}

cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   cudaStreamAttrValue* value) {
  return call_device([&](Context& context) {
    const device::StreamPtr asked = context.stream(stream);
    cudaStreamAttrValue initial{};
    if (attribute == cudaLaunchAttributePriority) {
      initial.priority = asked->priority();
    }
    context.with_preferences([&](Preferences& preferences) {
      auto& attributes = preferences.stream_attributes[asked->id()];
      out(value) = attributes.try_emplace(attribute, initial).first->second;
    });
  });
}

cudaError_t cudaStreamCopyAttributes(cudaStream_t to, cudaStream_t from) {
  return call_device([&](Context& context) {
    const uint64_t to_id = context.stream(to)->id();
    const uint64_t from_id = context.stream(from)->id();
    context.with_preferences([&](Preferences& preferences) {
      preferences.stream_attributes[to_id] = preferences.stream_attributes[from_id];
    });
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return call_device([&](Context& context) {
    const device::StreamPtr queue = uncaptured(context, stream);
    context.device(queue->device()).synchronize(*queue);
  });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return call_device([&](Context& context) {
    const device::StreamPtr queue = uncaptured(context, stream);
    return context.device(queue->device()).is_done(*queue) ? cudaSuccess : cudaErrorNotReady;
  });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data,
                                  unsigned flags) {
  return call_device([&](Context& context) {
    require(callback != nullptr && flags == 0);
    context.scheduler().submit(uncaptured(context, stream), host_call([=](device::Breakdown fault) {
                                 callback(stream, error_of(fault), data);
                               }));
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return call_device([&](Context& context) {
    enqueue(context, stream, node_of(context, cudaHostNodeParams{function, data}));
  });
}
