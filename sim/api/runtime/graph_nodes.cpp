// The nodes of graphs: adding them, and changing them in a graph or in an instance.
#include "sim/api/graphs.h"
#include "sim/api/runtime/conversions.h"
#include "sim/api/runtime/edge_data.h"
#include "sim/cuda/mistakes.h"
#include "sim/cuda/transfers.h"

using namespace warpsim;
using namespace warpsim::api;
using cuda::Node;
using cuda::NodeType;

namespace {

// Each kind of node has a description, and node_of makes the node. `old` is the one that it is to
// replace, or an empty one.

struct LinearCopy {
  void* to;
  const void* from;
  size_t bytes;
  cudaMemcpyKind kind;
};

struct ToSymbol {
  SymbolCopy symbol;
  const void* from;
};

struct FromSymbol {
  void* to;
  SymbolCopy symbol;
};

struct EventUse {
  NodeType type;
  cudaEvent_t event;
};

Node node_of(State& state, const cudaKernelNodeParams* parameters, const Node& old) {
  const cudaKernelNodeParams& p = out(parameters);
  return kernel_node(state, launch_of(state, p.func, p.gridDim, p.blockDim, p.sharedMemBytes),
                     p.kernelParams, p.extra, old);
}

Node copying(State& state, const cuda::CopyParams& copy) {
  return cuda::copy_node(state.devices, state.arrays, copy);
}

Node node_of(State& state, const cudaMemcpy3DParms* parameters, const Node& /*old*/) {
  return copying(state, copy_of(state, out(parameters)));
}

Node node_of(State& state, LinearCopy copy, const Node& /*old*/) {
  return copying(state, copy_of(at(copy.to), at(copy.from), {copy.bytes}, copy.kind));
}

Node node_of(State& state, ToSymbol copy, const Node& /*old*/) {
  return copying(state, copy.symbol.from(state, copy.from));
}

Node node_of(State& state, FromSymbol copy, const Node& /*old*/) {
  return copying(state, copy.symbol.to(state, copy.to));
}

Node node_of(State& state, const cudaMemsetParams* parameters, const Node& /*old*/) {
  return cuda::fill_node(state.devices, own(out(parameters)));
}

Node node_of(State& /*state*/, const cudaHostNodeParams* parameters, const Node& /*old*/) {
  return cuda::host_node({out(parameters).fn, out(parameters).userData});
}

Node node_of(State& state, EventUse use, const Node& /*old*/) {
  return state.events.node_for(use.type, own(use.event));
}

template <class Parameters>
Node allocating(State& state, Parameters& parameters) {
  const uint32_t device = cuda::check_pool_params(state.devices, own(parameters.poolProps));
  require(parameters.poolProps.handleTypes == cudaMemHandleTypeNone, cudaErrorNotSupported);
  Node node = state.graph_memory.allocating_node(parameters.bytesize, device);
  parameters.dptr = pointer_to(node.memory().address);
  return node;
}

#if CUDART_VERSION >= 12020
/// For the kinds that can be changed.
Node node_of(State& state, const cudaGraphNodeParams* parameters, const Node& old) {
  const cudaGraphNodeParams& p = out(parameters);
  switch (p.type) {
    case cudaGraphNodeTypeKernel: {
      const cudaKernelNodeParams kernel{p.kernel.func,         p.kernel.gridDim,
                                        p.kernel.blockDim,     p.kernel.sharedMemBytes,
                                        p.kernel.kernelParams, p.kernel.extra};
      return node_of(state, &kernel, old);
    }
    case cudaGraphNodeTypeMemcpy:
      return node_of(state, &p.memcpy.copyParams, old);
    case cudaGraphNodeTypeMemset: {
      const cudaMemsetParams fill{p.memset.dst,         p.memset.pitch, p.memset.value,
                                  p.memset.elementSize, p.memset.width, p.memset.height};
      return node_of(state, &fill, old);
    }
    case cudaGraphNodeTypeHost:
      return cuda::host_node({p.host.fn, p.host.userData});
    case cudaGraphNodeTypeGraph:
#if CUDART_VERSION >= 12090
      return state.graphs.child_node(own(p.graph.graph),
                                     p.graph.ownership == cudaGraphChildGraphOwnershipMove);
#else
      return state.graphs.child_node(own(p.graph.graph));
#endif
    case cudaGraphNodeTypeEmpty:
      return {};
    case cudaGraphNodeTypeWaitEvent:
      return state.events.node_for(NodeType::WaitEvent, own(p.eventWait.event));
    case cudaGraphNodeTypeEventRecord:
      return state.events.node_for(NodeType::RecordEvent, own(p.eventRecord.event));
    case cudaGraphNodeTypeExtSemaphoreSignal:
    case cudaGraphNodeTypeExtSemaphoreWait:
      cuda::refuse_unsupported("graph nodes for external semaphores");
    default:
      throw cuda::Refusal{cuda::Status::InvalidValue};
  }
}

#endif

template <class Description>
NodeMaker making(Description description) {
  return [=](State& state, const Node& old) { return node_of(state, description, old); };
}

}  // namespace

#if CUDART_VERSION >= 12020
Node api::node_of(State& state, cudaGraph_t graph, cudaGraphNodeParams& parameters,
                  const Node& old) {
  cudaGraphNodeParams& p = parameters;
  require(graph != nullptr || p.type < cudaGraphNodeTypeMemAlloc);
  if (p.type == cudaGraphNodeTypeMemAlloc) {
    return allocating(state, p.alloc);
  }
  if (p.type == cudaGraphNodeTypeMemFree) {
    return state.graph_memory.freeing_node(address_of(p.free.dptr));
  }
#if CUDART_VERSION >= 12030
  if (p.type == cudaGraphNodeTypeConditional) {
    Node node = state.graphs.conditional_node(own(graph), p.conditional.handle, p.conditional.type,
                                              p.conditional.size);
    p.conditional.phGraph_out = reinterpret_cast<cudaGraph_t*>(
        std::get<std::vector<cuda::GraphHandle>>(node.params).data());
    return node;
  }
#endif
  return ::node_of(state, &p, old);
}
#endif

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                  const cudaGraphNode_t* after, size_t count) {
  return add_node({node, graph, after, count}, [](State&, const Node&) { return Node{}; });
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, size_t count,
                                   const cudaKernelNodeParams* parameters) {
  return add_node({node, graph, after, count}, making(parameters));
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node,
                                         const cudaKernelNodeParams* parameters) {
  return change_node(node, making(parameters));
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t instance, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* parameters) {
  return change_node(instance, node, making(parameters));
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, size_t count,
                                   const cudaMemcpy3DParms* parameters) {
  return add_node({node, graph, after, count}, making(parameters));
}

cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node,
                                         const cudaMemcpy3DParms* parameters) {
  return change_node(node, making(parameters));
}

cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t instance, cudaGraphNode_t node,
                                             const cudaMemcpy3DParms* parameters) {
  return change_node(instance, node, making(parameters));
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph,
                                     const cudaGraphNode_t* after, size_t count, void* to,
                                     const void* from, size_t bytes, cudaMemcpyKind kind) {
  return add_node({node, graph, after, count}, making(LinearCopy{to, from, bytes, kind}));
}

cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void* to, const void* from,
                                           size_t bytes, cudaMemcpyKind kind) {
  return change_node(node, making(LinearCopy{to, from, bytes, kind}));
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t instance, cudaGraphNode_t node,
                                               void* to, const void* from, size_t bytes,
                                               cudaMemcpyKind kind) {
  return change_node(instance, node, making(LinearCopy{to, from, bytes, kind}));
}

cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                           const cudaGraphNode_t* after, size_t count,
                                           const void* symbol, const void* from, size_t bytes,
                                           size_t offset, cudaMemcpyKind kind) {
  return add_node({node, graph, after, count},
                  making(ToSymbol{{symbol, bytes, offset, kind}, from}));
}

cudaError_t cudaGraphMemcpyNodeSetParamsToSymbol(cudaGraphNode_t node, const void* symbol,
                                                 const void* from, size_t bytes, size_t offset,
                                                 cudaMemcpyKind kind) {
  return change_node(node, making(ToSymbol{{symbol, bytes, offset, kind}, from}));
}

cudaError_t cudaGraphExecMemcpyNodeSetParamsToSymbol(cudaGraphExec_t instance, cudaGraphNode_t node,
                                                     const void* symbol, const void* from,
                                                     size_t bytes, size_t offset,
                                                     cudaMemcpyKind kind) {
  return change_node(instance, node, making(ToSymbol{{symbol, bytes, offset, kind}, from}));
}

cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                             const cudaGraphNode_t* after, size_t count, void* to,
                                             const void* symbol, size_t bytes, size_t offset,
                                             cudaMemcpyKind kind) {
  return add_node({node, graph, after, count},
                  making(FromSymbol{to, {symbol, bytes, offset, kind}}));
}

cudaError_t cudaGraphMemcpyNodeSetParamsFromSymbol(cudaGraphNode_t node, void* to,
                                                   const void* symbol, size_t bytes, size_t offset,
                                                   cudaMemcpyKind kind) {
  return change_node(node, making(FromSymbol{to, {symbol, bytes, offset, kind}}));
}

cudaError_t cudaGraphExecMemcpyNodeSetParamsFromSymbol(cudaGraphExec_t instance,
                                                       cudaGraphNode_t node, void* to,
                                                       const void* symbol, size_t bytes,
                                                       size_t offset, cudaMemcpyKind kind) {
  return change_node(instance, node, making(FromSymbol{to, {symbol, bytes, offset, kind}}));
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, size_t count,
                                   const cudaMemsetParams* parameters) {
  return add_node({node, graph, after, count}, making(parameters));
}

cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t node, const cudaMemsetParams* parameters) {
  return change_node(node, making(parameters));
}

cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t instance, cudaGraphNode_t node,
                                             const cudaMemsetParams* parameters) {
  return change_node(instance, node, making(parameters));
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                 const cudaGraphNode_t* after, size_t count,
                                 const cudaHostNodeParams* parameters) {
  return add_node({node, graph, after, count}, making(parameters));
}

cudaError_t cudaGraphHostNodeSetParams(cudaGraphNode_t node, const cudaHostNodeParams* parameters) {
  return change_node(node, making(parameters));
}

cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t instance, cudaGraphNode_t node,
                                           const cudaHostNodeParams* parameters) {
  return change_node(instance, node, making(parameters));
}

cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                        const cudaGraphNode_t* after, size_t count,
                                        cudaEvent_t event) {
  return add_node({node, graph, after, count}, making(EventUse{NodeType::RecordEvent, event}));
}

cudaError_t cudaGraphEventRecordNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event) {
  return change_node(node, making(EventUse{NodeType::RecordEvent, event}));
}

cudaError_t cudaGraphExecEventRecordNodeSetEvent(cudaGraphExec_t instance, cudaGraphNode_t node,
                                                 cudaEvent_t event) {
  return change_node(instance, node, making(EventUse{NodeType::RecordEvent, event}));
}

cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                      const cudaGraphNode_t* after, size_t count,
                                      cudaEvent_t event) {
  return add_node({node, graph, after, count}, making(EventUse{NodeType::WaitEvent, event}));
}

cudaError_t cudaGraphEventWaitNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event) {
  return change_node(node, making(EventUse{NodeType::WaitEvent, event}));
}

cudaError_t cudaGraphExecEventWaitNodeSetEvent(cudaGraphExec_t instance, cudaGraphNode_t node,
                                               cudaEvent_t event) {
  return change_node(instance, node, making(EventUse{NodeType::WaitEvent, event}));
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                       const cudaGraphNode_t* after, size_t count,
                                       cudaGraph_t child) {
  return add_node({node, graph, after, count},
                  [&](State& state, const Node&) { return state.graphs.child_node(own(child)); });
}

cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t instance, cudaGraphNode_t node,
                                                 cudaGraph_t child) {
  return call_device(
      [&](State& state) { state.instances.change_child(own(instance), own(node), own(child)); });
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                     const cudaGraphNode_t* after, size_t count,
                                     cudaMemAllocNodeParams* parameters) {
  return add_node({node, graph, after, count},
                  [&](State& state, const Node&) { return allocating(state, out(parameters)); });
}

cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                    const cudaGraphNode_t* after, size_t count, void* pointer) {
  return add_node({node, graph, after, count}, [&](State& state, const Node&) {
    return state.graph_memory.freeing_node(address_of(pointer));
  });
}

#if CUDART_VERSION >= 12020
cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                             GIVEN_EDGE_DATA size_t count, cudaGraphNodeParams* parameters) {
  return add_node({node, graph, after, count, EDGE_DATA}, [&](State& state, const Node&) {
    return api::node_of(state, graph, out(parameters), {});
  });
}

cudaError_t cudaGraphNodeSetParams(cudaGraphNode_t node, cudaGraphNodeParams* parameters) {
  return change_node(node, making(parameters));
}

cudaError_t cudaGraphExecNodeSetParams(cudaGraphExec_t instance, cudaGraphNode_t node,
                                       cudaGraphNodeParams* parameters) {
  return change_node(instance, node, making(parameters));
}
#endif
