// Capturing a stream into a graph, and instantiating, updating and launching one.
#include <utility>

#include "sim/api/graphs.h"
#include "sim/api/runtime/edge_data.h"
#include "sim/cuda/mistakes.h"

using namespace warpsim;
using namespace warpsim::api;

namespace {

cuda::CaptureMode mode_of(cudaStreamCaptureMode mode) {
  return cuda::checked(mode, cuda::CaptureMode::Relaxed);
}

device::StreamPtr queue_of(State& state, cudaStream_t stream) {
  return state.streams.at(own(stream))->queue;
}

cudaError_t instantiate(cudaGraphExec_t* instance, cudaGraph_t graph, uint64_t flags,
                        cuda::InstantiationFault& fault) {
  return create(
      instance, [&](State& state) { return state.instances.create(own(graph), flags, fault); },
      "cudaGraphInstantiate");
}

}  // namespace

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return call_device(
      [&](State& state) { state.captures.begin(*queue_of(state, stream), mode_of(mode)); });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return call([&](State&) {
    const auto wanted = static_cast<cuda::CaptureMode>(out(mode));
    *mode =
        static_cast<cudaStreamCaptureMode>(std::exchange(cuda::Captures::mode_of_thread(), wanted));
  });
}

#if CUDART_VERSION >= 12030
cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph,
                                          const cudaGraphNode_t* after,
                                          const cudaGraphEdgeData* /*data*/, size_t count,
                                          cudaStreamCaptureMode mode) {
  return call_device([&](State& state) {
    state.captures.begin(*queue_of(state, stream), mode_of(mode), own(graph), own(after, count));
  });
}
#endif

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return call_device([&](State& state) {
    give(graph, nullptr);
    give(graph, ApiHandle(state.captures.end(*queue_of(state, stream))));
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return capture_info(stream, status, nullptr, nullptr, nullptr, nullptr);
}

#if CUDART_VERSION >= 13000
cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                     unsigned long long* id, cudaGraph_t* graph,
                                     const cudaGraphNode_t** nodes, const cudaGraphEdgeData** data,
                                     size_t* count) {
  give(data, nullptr);
  return capture_info(stream, status, id, graph, nodes, count);
}
#else
cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                     unsigned long long* id, cudaGraph_t* graph,
                                     const cudaGraphNode_t** nodes, size_t* count) {
  return capture_info(stream, status, id, graph, nodes, count);
}
#endif

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* nodes,
                                                GIVEN_EDGE_DATA size_t count, unsigned flags) {
  static_cast<void>(EDGE_DATA);
  return update_capture(stream, nodes, count, flags);
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* instance, cudaGraph_t graph,
                                 unsigned long long flags) {
  cuda::InstantiationFault fault;
  return instantiate(instance, graph, flags, fault);
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* instance, cudaGraph_t graph,
                                          unsigned long long flags) {
  return cudaGraphInstantiate(instance, graph, flags);
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t* instance, cudaGraph_t graph,
                                           cudaGraphInstantiateParams* parameters) {
  return call([&](State&) {
    cuda::InstantiationFault fault;
    const uint64_t flags = out(parameters).flags & ~uint64_t{cudaGraphInstantiateFlagUpload};
    const cudaError_t status = instantiate(instance, graph, flags, fault);
    parameters->errNode_out = ApiHandle(fault.node);
    parameters->result_out = static_cast<cudaGraphInstantiateResult>(fault.kind);
    return status;
  });
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t instance, unsigned long long* flags) {
  return call_device([&](State& state) { out(flags) = state.instances.flags_of(own(instance)); });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t instance) {
  return call_device([&](State& state) { state.instances.destroy(own(instance)); });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t instance, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* info) {
  cuda::UpdateResult result;
  const cudaError_t status =
      call_device([&](State& state) { state.instances.update(own(instance), own(graph), result); });
  give(info, cudaGraphExecUpdateResultInfo{static_cast<cudaGraphExecUpdateResult>(result.kind),
                                           ApiHandle(result.node), ApiHandle(result.from)});
  return status;
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t instance, cudaGraphNode_t node,
                                    unsigned enabled) {
  return call_device(
      [&](State& state) { state.instances.enabled(own(instance), own(node)) = enabled != 0; });
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t instance, cudaGraphNode_t node,
                                    unsigned* enabled) {
  return call_device([&](State& state) {
    out(enabled) = state.instances.enabled(own(instance), own(node)) ? 1 : 0;
  });
}

cudaError_t cudaGraphUpload(cudaGraphExec_t instance, cudaStream_t stream) {
  return call_device([&](State& state) { state.instances.upload(own(instance), own(stream)); });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t instance, cudaStream_t stream) {
  return call_device([&](State& state) { state.instances.launch(own(instance), own(stream)); });
}

cudaError_t cudaDeviceGetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute,
                                           void* value) {
  return call_device([&](State& state) {
    if (attribute != cudaGraphMemAttrUsedMemCurrent &&
        attribute != cudaGraphMemAttrReservedMemCurrent) {
      cuda::refuse_unsupported("the high-water marks of graphs' memory");
    }
    out(static_cast<uint64_t*>(value)) = state.graph_memory.reserved_bytes(device);
  });
}

cudaError_t cudaDeviceGraphMemTrim(int device) {
  return call_device([&](State& state) { state.devices.at(device); });
}
