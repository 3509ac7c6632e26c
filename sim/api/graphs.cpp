#include "sim/api/graphs.h"

#include <algorithm>
#include <span>

#include "sim/api/launching.h"

namespace warpsim::api {
namespace {

using cuda::Node;
using cuda::NodeHandle;

/// `data` may be null.
std::span<const cuda::EdgeData> edge_data_at(const void* data, size_t count) {
  return {static_cast<const cuda::EdgeData*>(data), data == nullptr ? 0 : count};
}

/// Fills the program's array as far as it goes, or without one tells how long it has to be.
void give_list(const cuda::Nodes& nodes, cudaGraphNode_t* list, size_t* count) {
  const size_t room = out(count);
  require(list == nullptr || room > 0);
  for (size_t index = 0; list != nullptr && index < room; ++index) {
    list[index] = ApiHandle(index < nodes.size() ? nodes[index] : NodeHandle::None);
  }
  *count = list != nullptr ? std::min(room, nodes.size()) : nodes.size();
}

/// Gives the ends of the edges for which `keep(from, to)` holds, and their data.
template <class Keep>
void give_chosen_edges(const cuda::Graph& graph, Keep keep, cudaGraphNode_t* from,
                       cudaGraphNode_t* to, void* data, size_t* count) {
  cuda::Nodes starts;
  cuda::Nodes ends;
  for (const auto& [handle, node] : graph.nodes) {
    for (const cuda::Edge& edge : node.edges) {
      if (!keep(edge.from, handle)) {
        continue;
      }
      if ((from != nullptr || to != nullptr) && starts.size() < out(count)) {
        require(data != nullptr || edge.data == cuda::EdgeData{}, cuda::Status::LossyQuery);
        give(data != nullptr ? static_cast<cuda::EdgeData*>(data) + starts.size() : nullptr,
             edge.data);
      }
      starts.push_back(edge.from);
      ends.push_back(handle);
    }
  }
  size_t room = out(count);
  give_list(starts, from, from != nullptr ? count : &room);
  give_list(ends, to, from != nullptr ? &room : count);
}

}  // namespace

cuda::Nodes own(const cudaGraphNode_t* nodes, size_t count) {
  require(nodes != nullptr || count == 0);
  cuda::Nodes handles;
  for (const cudaGraphNode_t node : std::span(nodes, count)) {
    handles.push_back(own(node));
  }
  return handles;
}

cudaError_t give_nodes(cudaGraph_t graph, cudaGraphNode_t* list, size_t* count, bool only_roots) {
  return call([&](State& state) {
    cuda::Nodes nodes;
    for (const auto& [handle, node] : state.graphs.at(own(graph))->nodes) {
      if (!only_roots || node.edges.empty()) {
        nodes.push_back(handle);
      }
    }
    give_list(nodes, list, count);
  });
}

cudaError_t give_edges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to, void* data,
                       size_t* count) {
  return call([&](State& state) {
    require((from == nullptr) == (to == nullptr));
    const auto any = [](NodeHandle, NodeHandle) { return true; };
    give_chosen_edges(*state.graphs.at(own(graph)), any, from, to, data, count);
  });
}

cudaError_t give_dependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes, void* data,
                              size_t* count) {
  return call([&](State& state) {
    const auto leads_there = [&](NodeHandle, NodeHandle to) { return to == own(node); };
    give_chosen_edges(*state.graphs.graph_of(own(node)), leads_there, nodes, nullptr, data, count);
  });
}

cudaError_t give_dependents(cudaGraphNode_t node, cudaGraphNode_t* nodes, void* data,
                            size_t* count) {
  return call([&](State& state) {
    const auto starts_there = [&](NodeHandle from, NodeHandle) { return from == own(node); };
    give_chosen_edges(*state.graphs.graph_of(own(node)), starts_there, nullptr, nodes, data, count);
  });
}

cudaError_t add_edges(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                      const void* data, size_t count) {
  return call([&](State& state) {
    const cuda::Nodes starts = own(from, count);
    const cuda::Nodes ends = own(to, count);
    const std::span<const cuda::EdgeData> given = edge_data_at(data, count);
    for (size_t i = 0; i < count; ++i) {
      state.graphs.add_edge(own(graph), starts[i], ends[i],
                            given.empty() ? cuda::EdgeData{} : given[i]);
    }
  });
}

cudaError_t remove_edges(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                         size_t count) {
  return call([&](State& state) {
    const cuda::Nodes starts = own(from, count);
    const cuda::Nodes ends = own(to, count);
    for (size_t i = 0; i < count; ++i) {
      state.graphs.remove_edge(own(graph), starts[i], ends[i]);
    }
  });
}

cudaError_t add_node(Addition where, const NodeMaker& make, const char* function) {
  return call(
      [&](State& state) {
        require(where.handle != nullptr);
        state.graphs.at(own(where.graph));
        const cuda::Nodes after = own(where.after, where.count);
        *where.handle = ApiHandle(state.graphs.add_node(
            own(where.graph), make(state, {}), after, edge_data_at(where.edge_data, where.count)));
      },
      function);
}

cudaError_t change_node(cudaGraphNode_t node, const NodeMaker& make, const char* function) {
  return call(
      [&](State& state) {
        state.graphs.change_node(own(node), make(state, state.graphs.node(own(node))));
      },
      function);
}

cudaError_t change_node(cudaGraphExec_t instance, cudaGraphNode_t node, const NodeMaker& make,
                        const char* function) {
  return call_device(
      [&](State& state) {
        const Node& old = state.instances.node(own(instance), own(node));
        state.instances.change_node(own(instance), own(node), make(state, old));
      },
      function);
}

Node kernel_node(State& state, cuda::LaunchParams launch, void** pointers, void** extra,
                 const Node& old) {
  const Arguments arguments(*launch.kernel, pointers, extra);
  if (old.type == cuda::NodeType::Kernel) {
    launch.attributes = old.get<cuda::LaunchParams>().attributes;
  }
  return cuda::kernel_node(state.devices, std::move(launch), arguments.pointers());
}

cudaError_t capture_info(cudaStream_t stream, cudaStreamCaptureStatus* status,
                         unsigned long long* id, cudaGraph_t* graph, const cudaGraphNode_t** nodes,
                         size_t* count) {
  return call_device([&](State& state) {
    out(status) = cudaStreamCaptureStatusNone;
    if (const auto info = state.captures.info_of(*state.streams.at(own(stream))->queue)) {
      *status =
          info->invalidated ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive;
      give(id, info->id);
      give(graph, ApiHandle(info->graph));
      give(nodes, reinterpret_cast<const cudaGraphNode_t*>(info->nodes.data()));
      give(count, info->nodes.size());
    }
  });
}

cudaError_t update_capture(cudaStream_t stream, const cudaGraphNode_t* nodes, size_t count,
                           unsigned flags) {
  return call_device([&](State& state) {
    require_flags(flags, cudaStreamSetCaptureDependencies);
    state.captures.set_dependencies(*state.streams.at(own(stream))->queue, own(nodes, count),
                                    flags != 0);
  });
}

}  // namespace warpsim::api
