// Graphs as wholes, and the edges between their nodes.
#include <fstream>

#include "sim/api/graphs.h"
#include "sim/api/runtime/edge_data.h"

using namespace warpsim;
using namespace warpsim::api;

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return call([&](State& state) {
    require(graph != nullptr && flags == 0);
    *graph = ApiHandle(state.graphs.create());
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return call([&](State& state) { state.graphs.destroy(own(graph)); });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  return call([&](State& state) { out(clone) = ApiHandle(state.graphs.clone(own(graph))); });
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* found, cudaGraphNode_t original,
                                     cudaGraph_t clone) {
  return call([&](State& state) {
    out(found) = ApiHandle(state.graphs.find_in_clone(own(original), own(clone)));
  });
}

#if CUDART_VERSION >= 12030
cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle* handle, cudaGraph_t graph,
                                             unsigned value, unsigned flags) {
  return call_device([&](State& state) {
    require_flags(flags, cudaGraphCondAssignDefault);
    require(handle != nullptr);
    *handle = state.graphs.create_condition(state.devices, own(graph),
                                            flags != 0 ? std::optional(value) : std::nullopt);
  });
}
#endif

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
  return call([&](State& state) { state.graphs.destroy_node(own(node)); });
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to, GIVEN_EDGE_DATA size_t count) {
  return add_edges(graph, from, to, EDGE_DATA, count);
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                        const cudaGraphNode_t* to, GIVEN_EDGE_DATA size_t count) {
  static_cast<void>(EDGE_DATA);
  return remove_edges(graph, from, to, count);
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return give_nodes(graph, nodes, count, false);
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return give_nodes(graph, nodes, count, true);
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                              ASKED_EDGE_DATA size_t* count) {
  return give_edges(graph, from, to, EDGE_DATA, count);
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                         ASKED_EDGE_DATA size_t* count) {
  return give_dependencies(node, nodes, EDGE_DATA, count);
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                           ASKED_EDGE_DATA size_t* count) {
  return give_dependents(node, nodes, EDGE_DATA, count);
}

// The flags only ask for more words in each box.
cudaError_t cudaGraphDebugDotPrint(cudaGraph_t handle, const char* path, unsigned /*flags*/) {
  return call([&](State& state) {
    const cuda::GraphPtr graph = state.graphs.at(own(handle));
    require(path != nullptr);
    std::ofstream file(path);
    cuda::draw(*graph, file);
    require(file.good(), cudaErrorOperatingSystem);
  });
}
