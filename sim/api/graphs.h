// What the calls about graphs do in both APIs, whatever their version and their structures.
#pragma once

#include <functional>

#include "sim/api/call.h"

namespace warpsim::api {

cuda::Nodes own(const cudaGraphNode_t* nodes, size_t count);

/// `data` is that of the edges, and may be null. A list is filled as far as it goes, and without
/// one `count` tells how long it has to be.
cudaError_t give_nodes(cudaGraph_t graph, cudaGraphNode_t* list, size_t* count, bool only_roots);
cudaError_t give_edges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to, void* data,
                       size_t* count);
cudaError_t give_dependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes, void* data,
                              size_t* count);
cudaError_t give_dependents(cudaGraphNode_t node, cudaGraphNode_t* nodes, void* data,
                            size_t* count);
cudaError_t add_edges(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                      const void* data, size_t count);
/// A GPU's driver removes an edge whatever its data is.
cudaError_t remove_edges(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                         size_t count);

/// Where a new node goes.
struct Addition {
  cudaGraphNode_t* handle;
  cudaGraph_t graph;
  const cudaGraphNode_t* after;
  size_t count;
  const void* edge_data = nullptr;
};

/// Makes a node, given the one that it is to replace or else an empty one.
using NodeMaker = std::function<cuda::Node(State&, const cuda::Node&)>;

cudaError_t add_node(Addition where, const NodeMaker& make,
                     const char* function = __builtin_FUNCTION());
cudaError_t change_node(cudaGraphNode_t node, const NodeMaker& make,
                        const char* function = __builtin_FUNCTION());
cudaError_t change_node(cudaGraphExec_t instance, cudaGraphNode_t node, const NodeMaker& make,
                        const char* function = __builtin_FUNCTION());

/// It keeps the attributes of `old`.
cuda::Node kernel_node(State& state, cuda::LaunchParams launch, void** pointers, void** extra,
                       const cuda::Node& old);
#if CUDART_VERSION >= 12020
/// Of any kind for a `graph` that it is to be added to, and without one of a kind that can be
/// changed.
cuda::Node node_of(State& state, cudaGraph_t graph, cudaGraphNodeParams& parameters,
                   const cuda::Node& old);
#endif

/// Calls `read` with the node, which has to be of that type.
template <class Read>
cudaError_t read_back(cudaGraphNode_t handle, cuda::NodeType type, Read read,
                      const char* function = __builtin_FUNCTION()) {
  return call(
      [&](State& state) {
        cuda::Node& node = state.graphs.node(own(handle));
        require(node.type == type);
        read(node);
      },
      function);
}

cudaError_t capture_info(cudaStream_t stream, cudaStreamCaptureStatus* status,
                         unsigned long long* id, cudaGraph_t* graph, const cudaGraphNode_t** nodes,
                         size_t* count);
cudaError_t update_capture(cudaStream_t stream, const cudaGraphNode_t* nodes, size_t count,
                           unsigned flags);

}  // namespace warpsim::api
