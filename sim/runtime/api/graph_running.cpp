// Capturing a stream into a graph, and instantiating, updating and launching one.
#include <utility>

#include "sim/runtime/call.h"
#include "sim/runtime/mistakes.h"
#include "sim/runtime/nodes.h"

using namespace warpsim;
using namespace warpsim::runtime;

namespace {

GraphPtr instance_of(const Context& context, cudaGraphExec_t handle) {
  return context.graphs.executables.at(handle, cudaErrorInvalidValue);
}

void begin_capture(Context& context, cudaStream_t handle, cudaGraph_t graph, Nodes after,
                   cudaStreamCaptureMode mode) {
  const device::StreamPtr stream = context.stream(handle);
  if (stream->kind() == device::StreamKind::Legacy) {
    refuse_with_note("cudaStreamBeginCapture", "the default stream cannot be captured",
                     "Make a stream with cudaStreamCreate, and give the work to that.",
                     cudaErrorStreamCaptureUnsupported);
  }
  require(mode <= cudaStreamCaptureModeRelaxed);
  context.graphs.graph(graph);
  context.graphs.begin_capture(*stream, graph, std::move(after), mode);
}

cudaError_t capture_info(cudaStream_t stream, cudaStreamCaptureStatus* status,
                         unsigned long long* id, cudaGraph_t* graph, const cudaGraphNode_t** nodes,
                         size_t* count) {
  return call_device([&](Context& context) {
    const Frontier* frontier = context.graphs.frontier_of(context.stream(stream)->id());
    out(status) = cudaStreamCaptureStatusNone;
    if (frontier == nullptr) {
      return;
    }
    *status = frontier->capture->invalidated ? cudaStreamCaptureStatusInvalidated
                                             : cudaStreamCaptureStatusActive;
    give(id, frontier->capture->id);
    give(graph, frontier->capture->graph);
    give(nodes, frontier->nodes.data());
    give(count, frontier->nodes.size());
  });
}

cudaError_t update_dependencies(cudaStream_t stream, cudaGraphNode_t* nodes, size_t count,
                                unsigned flags) {
  return call_device([&](Context& context) {
    const uint64_t id = context.stream(stream)->id();
    const Frontier* frontier = context.graphs.frontier_of(id);
    require(frontier != nullptr, cudaErrorIllegalState);
    require(nodes != nullptr || count == 0);
    context.graphs.join(id, {frontier->capture, {nodes, nodes + count}},
                        flags == cudaStreamSetCaptureDependencies);
  });
}

}  // namespace

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return call_device([&](Context& context) {
    begin_capture(context, stream, context.graphs.add(std::make_shared<Graph>()), {}, mode);
  });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return call([&](Context&) { std::swap(out(mode), Graphs::mode_of_thread()); });
}

#if CUDART_VERSION >= 12030
cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph,
                                          const cudaGraphNode_t* after,
                                          const cudaGraphEdgeData* /*data*/, size_t count,
                                          cudaStreamCaptureMode mode) {
  return call_device([&](Context& context) {
    require(after != nullptr || count == 0);
    begin_capture(context, stream, graph, {after, after + count}, mode);
  });
}
#endif

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return call_device([&](Context& context) {
    give(graph, nullptr);
    give(graph, context.graphs.end_capture(context.stream(stream)->id()));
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

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* nodes,
                                                const cudaGraphEdgeData* /*data*/, size_t count,
                                                unsigned flags) {
  return update_dependencies(stream, nodes, count, flags);
}
#else
cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                     unsigned long long* id, cudaGraph_t* graph,
                                     const cudaGraphNode_t** nodes, size_t* count) {
  return capture_info(stream, status, id, graph, nodes, count);
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* nodes,
                                                size_t count, unsigned flags) {
  return update_dependencies(stream, nodes, count, flags);
}
#endif

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                 unsigned long long flags) {
  return call_device([&](Context& context) {
    if ((flags & cudaGraphInstantiateFlagDeviceLaunch) != 0) {
      refuse_unsupported("graphs that kernels launch");
    }
    const GraphPtr instance = snapshot_of(*context.graphs.graph(graph));
    in_running_order(*instance);
    instance->flags = flags;
    out(executable) = context.graphs.executables.add(instance);
  });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned long long flags) {
  return cudaGraphInstantiate(executable, graph, flags);
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t* executable, cudaGraph_t graph,
                                           cudaGraphInstantiateParams* parameters) {
  return call([&](Context&) {
    const uint64_t flags = out(parameters).flags & ~uint64_t{cudaGraphInstantiateFlagUpload};
    const cudaError_t status = cudaGraphInstantiate(executable, graph, flags);
    parameters->errNode_out = nullptr;
    parameters->result_out =
        status == cudaSuccess ? cudaGraphInstantiateSuccess : cudaGraphInstantiateError;
    return status;
  });
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t executable, unsigned long long* flags) {
  return call_device(
      [&](Context& context) { out(flags) = instance_of(context, executable)->flags; });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return call_device(
      [&](Context& context) { require(context.graphs.executables.remove(executable)); });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* result) {
  return call_device([&](Context& context) {
    const GraphPtr instance = instance_of(context, executable);
    const GraphPtr update = snapshot_of(*context.graphs.graph(graph));
    const bool fits = have_same_shape(*instance, *update);
    out(result) = {fits ? cudaGraphExecUpdateSuccess : cudaGraphExecUpdateErrorTopologyChanged};
    require(fits, cudaErrorGraphExecUpdateFailure);
    auto next = update->nodes.begin();
    for (auto& [handle, node] : instance->nodes) {
      Node& changed = next++->second;
      changed.dependencies = node.dependencies;
      changed.enabled = node.enabled;
      node = std::move(changed);
    }
    instance->defaults = update->defaults;
  });
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node,
                                    unsigned enabled) {
  return call_device(
      [&](Context& context) { context.graphs.node(executable, node).enabled = enabled != 0; });
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node,
                                    unsigned* enabled) {
  return call_device([&](Context& context) {
    out(enabled) = context.graphs.node(executable, node).enabled ? 1 : 0;
  });
}

// The simulator needs nothing made ready.
cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
  return call_device([&](Context& context) {
    instance_of(context, executable);
    context.stream(stream);
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  return call_device([&](Context& context) {
    const GraphPtr instance = instance_of(context, executable);
    if (context.graphs.frontier_of(context.stream(stream)->id()) != nullptr) {
      return enqueue(context, stream,
                     {.type = cudaGraphNodeTypeGraph, .bodies = {context.graphs.clone(*instance)}});
    }
    launch_graph(context, stream, *instance);
  });
}

// Each of a graph's allocations has memory of its own, for as long as the graph has it.
cudaError_t cudaDeviceGetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute,
                                           void* value) {
  return call_device([&](Context& context) {
    require_device(context, device);
    if (attribute != cudaGraphMemAttrUsedMemCurrent &&
        attribute != cudaGraphMemAttrReservedMemCurrent) {
      refuse_unsupported("the high-water marks of graphs' memory");
    }
    out(static_cast<uint64_t*>(value)) = context.graphs.reserved_bytes[device];
  });
}

cudaError_t cudaDeviceGraphMemTrim(int device) {
  return call_device([&](Context& context) { require_device(context, device); });
}
