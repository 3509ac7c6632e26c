// Streams, and the host functions that they run.
#include "sim/api/call.h"

using namespace warpsim;
using namespace warpsim::api;
using cuda::Attributes;

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return call_device([&](State&) {
    give(least, cuda::kLeastPriority);
    give(greatest, cuda::kGreatestPriority);
  });
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return create(stream, [&](State& state) { return state.streams.create(flags, priority); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, cuda::kLeastPriority);
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return call_device([&](State& state) { state.streams.destroy(own(stream)); });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return call_device([&](State& state) {
    out(priority) = state.streams.at(own(stream))->attributes.get().priority();
  });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return call_device([&](State& state) {
    const device::StreamKind kind =
        state.streams.uncaptured(own(stream), "cudaStreamGetFlags")->queue->kind();
    out(flags) =
        kind == device::StreamKind::NonBlocking ? cudaStreamNonBlocking : cudaStreamDefault;
  });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return call_device([&](State& state) {
    out(id) = state.streams.uncaptured(own(stream), "cudaStreamGetId")->queue->id();
  });
}

#if CUDART_VERSION >= 12080
cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
  return call_device([&](State& state) {
    out(device) = state.streams.uncaptured(own(stream), "cudaStreamGetDevice")->queue->device();
  });
}
#endif

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   const cudaStreamAttrValue* value) {
  return call_device([&](State& state) {
    state.streams.at(own(stream))->attributes.with([&](Attributes& attributes) {
      attributes.set(Attributes::Owner::Stream, attribute, cuda::AttributeValue::of(out(value)),
                     state.devices.gpu());
    });
  });
}

cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   cudaStreamAttrValue* value) {
  return call_device([&](State& state) {
    const Attributes attributes = state.streams.at(own(stream))->attributes.get();
    out(value) = attributes.get(Attributes::Owner::Stream, attribute).as<cudaStreamAttrValue>();
  });
}

cudaError_t cudaStreamCopyAttributes(cudaStream_t to, cudaStream_t from) {
  return call_device([&](State& state) {
    state.streams.at(own(to))->attributes.set(state.streams.at(own(from))->attributes.get());
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return call_device([&](State& state) { state.streams.synchronize(own(stream)); });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return call_device([&](State& state) {
    return state.streams.is_done(own(stream)) ? cudaSuccess : cudaErrorNotReady;
  });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data,
                                  unsigned flags) {
  return call_device([&](State& state) {
    require(callback != nullptr && flags == 0);
    state.streams.add_callback(own(stream), [=](cuda::Status status) {
      callback(stream, static_cast<cudaError_t>(status), data);
    });
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return call_device([&](State& state) {
    state.streams.enqueue(own(stream), cuda::host_node({function, data}));
  });
}
