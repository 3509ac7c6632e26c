// The calls about graphs that the driver has in several versions, or with structures of its own.
#include "sim/api/graphs.h"

#include "sim/api/driver/conversions.h"
#include "sim/cuda/transfers.h"

using namespace warpsim;
using namespace warpsim::api;
using cuda::Node;
using cuda::NodeType;

namespace {

// Each of these gives a function that makes the node, from the state and the node that it replaces.

template <class Parameters>
auto launching(const Parameters* parameters) {
  return [=](State& state, const Node& old) {
    const void* kernel = out(parameters).func;
    if constexpr (requires { parameters->kern; }) {
      kernel = kernel != nullptr ? kernel : parameters->kern;
    }
    return kernel_node(state, launch_of(state, kernel, shape_of(*parameters)),
                       parameters->kernelParams, parameters->extra, old);
  };
}

auto copying(const CUDA_MEMCPY3D* copy) {
  return [=](State& state, const Node& /*old*/) {
    return cuda::copy_node(state.devices, state.arrays, copy_of(out(copy)));
  };
}

CUDA_MEMCPY3D theirs(const cuda::CopyParams& copy) {
  const auto type_of = [](const cuda::CopyEnd& end) {
    if (end.array != cuda::ArrayHandle::None) {
      return CU_MEMORYTYPE_ARRAY;
    }
    constexpr std::array kBySide = {CU_MEMORYTYPE_UNIFIED, CU_MEMORYTYPE_HOST,
                                    CU_MEMORYTYPE_DEVICE};
    return kBySide[static_cast<size_t>(end.side)];
  };
  const auto& [to, from, extent, wraps] = copy;
  // clang-format off
  return {from.x_bytes, from.y, from.z, 0, type_of(from), pointer_to(from.address), from.address,
          ApiHandle(from.array), nullptr, from.pitch, from.rows,
          to.x_bytes, to.y, to.z, 0, type_of(to), pointer_to(to.address), to.address,
          ApiHandle(to.array), nullptr, to.pitch, to.rows,
          extent.row_bytes, extent.rows, extent.slices};
  // clang-format on
}

template <class Parameters>
CUresult read_launch(CUgraphNode handle, Parameters* parameters) {
  return as_driver([&] {
    return read_back(handle, NodeType::Kernel, [&](Node& node) {
      const auto& launch = node.get<cuda::LaunchParams>();
      const auto& [grid, block, shared_bytes] = launch.shape;
      // clang-format off
      out(parameters) = {ApiHandle(launch.handle), grid.x, grid.y, grid.z, block.x, block.y, block.z,
                         static_cast<unsigned>(shared_bytes), cuda::argument_pointers_of(node)};
      // clang-format on
    });
  });
}

#if CUDA_VERSION >= 12020
/// Kernels and copies are the driver's own. It describes all other nodes as the runtime does.
Node node_of(State& state, CUgraph graph, CUgraphNodeParams* parameters, const Node& old) {
  static_assert(sizeof(CUgraphNodeParams) == sizeof(cudaGraphNodeParams));
  switch (out(parameters).type) {
    case CU_GRAPH_NODE_TYPE_KERNEL:
      return launching(&parameters->kernel)(state, old);
    case CU_GRAPH_NODE_TYPE_MEMCPY:
      return copying(&parameters->memcpy.copyParams)(state, old);
    default:
      return api::node_of(state, graph, *reinterpret_cast<cudaGraphNodeParams*>(parameters), old);
  }
}

auto any(CUgraphNodeParams* parameters, CUgraph graph = nullptr) {
  return [=](State& state, const Node& old) { return node_of(state, graph, parameters, old); };
}
#endif

CUresult give_capture(CUstream stream, CUstreamCaptureStatus* status, cuuint64_t* id,
                      CUgraph* graph, const CUgraphNode** nodes, size_t* count) {
  return as_driver([&] {
    return capture_info(stream, reinterpret_cast<cudaStreamCaptureStatus*>(status),
                        reinterpret_cast<unsigned long long*>(id), graph, nodes, count);
  });
}

}  // namespace

CUresult cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                              size_t count, const CUDA_KERNEL_NODE_PARAMS_v1* parameters) {
  return as_driver([&] { return add_node({node, graph, after, count}, launching(parameters)); });
}

CUresult cuGraphAddKernelNode_v2(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                                 size_t count, const CUDA_KERNEL_NODE_PARAMS* parameters) {
  return as_driver([&] { return add_node({node, graph, after, count}, launching(parameters)); });
}

CUresult cuGraphKernelNodeSetParams(CUgraphNode node,
                                    const CUDA_KERNEL_NODE_PARAMS_v1* parameters) {
  return as_driver([&] { return change_node(node, launching(parameters)); });
}

CUresult cuGraphKernelNodeSetParams_v2(CUgraphNode node,
                                       const CUDA_KERNEL_NODE_PARAMS* parameters) {
  return as_driver([&] { return change_node(node, launching(parameters)); });
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec instance, CUgraphNode node,
                                        const CUDA_KERNEL_NODE_PARAMS_v1* parameters) {
  return as_driver([&] { return change_node(instance, node, launching(parameters)); });
}

CUresult cuGraphExecKernelNodeSetParams_v2(CUgraphExec instance, CUgraphNode node,
                                           const CUDA_KERNEL_NODE_PARAMS* parameters) {
  return as_driver([&] { return change_node(instance, node, launching(parameters)); });
}

CUresult cuGraphKernelNodeGetParams(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS_v1* parameters) {
  return read_launch(node, parameters);
}

CUresult cuGraphKernelNodeGetParams_v2(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS* parameters) {
  return read_launch(node, parameters);
}

CUresult cuGraphAddMemcpyNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                              size_t count, const CUDA_MEMCPY3D* copy, CUcontext /*context*/) {
  return as_driver([&] { return add_node({node, graph, after, count}, copying(copy)); });
}

CUresult cuGraphMemcpyNodeSetParams(CUgraphNode node, const CUDA_MEMCPY3D* copy) {
  return as_driver([&] { return change_node(node, copying(copy)); });
}

CUresult cuGraphExecMemcpyNodeSetParams(CUgraphExec instance, CUgraphNode node,
                                        const CUDA_MEMCPY3D* copy, CUcontext /*context*/) {
  return as_driver([&] { return change_node(instance, node, copying(copy)); });
}

CUresult cuGraphMemcpyNodeGetParams(CUgraphNode handle, CUDA_MEMCPY3D* copy) {
  return as_driver([&] {
    return read_back(handle, NodeType::Copy,
                     [&](const Node& node) { out(copy) = theirs(node.get<cuda::CopyParams>()); });
  });
}

CUresult cuGraphAddMemsetNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                              size_t count, const CUDA_MEMSET_NODE_PARAMS* fill,
                              CUcontext /*context*/) {
  return as_driver([&] {
    return cudaGraphAddMemsetNode(node, graph, after, count,
                                  reinterpret_cast<const cudaMemsetParams*>(fill));
  });
}

CUresult cuGraphExecMemsetNodeSetParams(CUgraphExec instance, CUgraphNode node,
                                        const CUDA_MEMSET_NODE_PARAMS* fill,
                                        CUcontext /*context*/) {
  return as_driver([&] {
    return cudaGraphExecMemsetNodeSetParams(instance, node,
                                            reinterpret_cast<const cudaMemsetParams*>(fill));
  });
}

#if CUDA_VERSION >= 12020
CUresult cuGraphAddNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                        CUgraphNodeParams* parameters) {
  return as_driver([&] { return add_node({node, graph, after, count}, any(parameters, graph)); });
}

CUresult cuGraphNodeSetParams(CUgraphNode node, CUgraphNodeParams* parameters) {
  return as_driver([&] { return change_node(node, any(parameters)); });
}

CUresult cuGraphExecNodeSetParams(CUgraphExec instance, CUgraphNode node,
                                  CUgraphNodeParams* parameters) {
  return as_driver([&] { return change_node(instance, node, any(parameters)); });
}
#endif

CUresult cuGraphAddDependencies(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                size_t count) {
  return as_driver([&] { return add_edges(graph, from, to, nullptr, count); });
}

CUresult cuGraphRemoveDependencies(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                   size_t count) {
  return as_driver([&] { return remove_edges(graph, from, to, count); });
}

CUresult cuGraphGetEdges(CUgraph graph, CUgraphNode* from, CUgraphNode* to, size_t* count) {
  return as_driver([&] { return give_edges(graph, from, to, nullptr, count); });
}

CUresult cuGraphNodeGetDependencies(CUgraphNode node, CUgraphNode* nodes, size_t* count) {
  return as_driver([&] { return give_dependencies(node, nodes, nullptr, count); });
}

CUresult cuGraphNodeGetDependentNodes(CUgraphNode node, CUgraphNode* nodes, size_t* count) {
  return as_driver([&] { return give_dependents(node, nodes, nullptr, count); });
}

CUresult cuStreamBeginCapture(CUstream stream) {
  return as_driver([&] { return cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal); });
}

CUresult cuStreamGetCaptureInfo(CUstream stream, CUstreamCaptureStatus* status, cuuint64_t* id) {
  return give_capture(stream, status, id, nullptr, nullptr, nullptr);
}

CUresult cuStreamGetCaptureInfo_v2(CUstream stream, CUstreamCaptureStatus* status, cuuint64_t* id,
                                   CUgraph* graph, const CUgraphNode** nodes, size_t* count) {
  return give_capture(stream, status, id, graph, nodes, count);
}

CUresult cuStreamUpdateCaptureDependencies(CUstream stream, CUgraphNode* nodes, size_t count,
                                           unsigned flags) {
  return as_driver([&] { return update_capture(stream, nodes, count, flags); });
}

// The versions with data on the edges.
#if CUDA_VERSION >= 12030
CUresult cuGraphAddNode_v2(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                           const CUgraphEdgeData* data, size_t count,
                           CUgraphNodeParams* parameters) {
  return as_driver([&] {
    return add_node({node, graph, after, count, data}, any(parameters, graph));
  });
}

CUresult cuGraphAddDependencies_v2(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                   const CUgraphEdgeData* data, size_t count) {
  return as_driver([&] { return add_edges(graph, from, to, data, count); });
}

CUresult cuGraphRemoveDependencies_v2(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                      const CUgraphEdgeData* /*data*/, size_t count) {
  return cuGraphRemoveDependencies(graph, from, to, count);
}

CUresult cuGraphGetEdges_v2(CUgraph graph, CUgraphNode* from, CUgraphNode* to,
                            CUgraphEdgeData* data, size_t* count) {
  return as_driver([&] { return give_edges(graph, from, to, data, count); });
}

CUresult cuGraphNodeGetDependencies_v2(CUgraphNode node, CUgraphNode* nodes, CUgraphEdgeData* data,
                                       size_t* count) {
  return as_driver([&] { return give_dependencies(node, nodes, data, count); });
}

CUresult cuGraphNodeGetDependentNodes_v2(CUgraphNode node, CUgraphNode* nodes,
                                         CUgraphEdgeData* data, size_t* count) {
  return as_driver([&] { return give_dependents(node, nodes, data, count); });
}

CUresult cuStreamGetCaptureInfo_v3(CUstream stream, CUstreamCaptureStatus* status, cuuint64_t* id,
                                   CUgraph* graph, const CUgraphNode** nodes,
                                   const CUgraphEdgeData** data, size_t* count) {
  give(data, nullptr);
  return give_capture(stream, status, id, graph, nodes, count);
}

CUresult cuStreamUpdateCaptureDependencies_v2(CUstream stream, CUgraphNode* nodes,
                                              const CUgraphEdgeData* /*data*/, size_t count,
                                              unsigned flags) {
  return cuStreamUpdateCaptureDependencies(stream, nodes, count, flags);
}

CUresult cuGraphConditionalHandleCreate(CUgraphConditionalHandle* handle, CUgraph graph,
                                        CUcontext /*context*/, unsigned value, unsigned flags) {
  return as_driver([&] {
    return cudaGraphConditionalHandleCreate(reinterpret_cast<cudaGraphConditionalHandle*>(handle),
                                            graph, value, flags);
  });
}
#endif

// Before CUDA 12, these two gave their results one by one.
CUresult cuGraphInstantiate_v2(CUgraphExec* instance, CUgraph graph, CUgraphNode* at_fault,
                               char* log, size_t log_bytes) {
  cudaGraphInstantiateParams parameters{};
  const CUresult status =
      as_driver([&] { return cudaGraphInstantiateWithParams(instance, graph, &parameters); });
  give(at_fault, parameters.errNode_out);
  give(log_bytes > 0 ? log : nullptr, '\0');
  return status;
}

CUresult cuGraphExecUpdate(CUgraphExec instance, CUgraph graph, CUgraphNode* at_fault,
                           CUgraphExecUpdateResult* result) {
  CUgraphExecUpdateResultInfo info{};
  const CUresult status = cuGraphExecUpdate_v2(instance, graph, &info);
  give(at_fault, info.errorNode);
  give(result, info.result);
  return status;
}
