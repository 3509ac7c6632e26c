// Graphs by hand: their nodes, the edges between them, and the nodes' parameters.
#include <algorithm>
#include <optional>
#include <span>

#include "sim/runtime/call.h"
#include "sim/runtime/nodes.h"

using namespace warpsim;
using namespace warpsim::runtime;

namespace {

/// Where a new node goes.
struct Addition {
  cudaGraphNode_t* handle;
  cudaGraph_t graph;
  const cudaGraphNode_t* dependencies;
  size_t count;
};

template <class Make>
cudaError_t add(Addition where, Make make) {
  return call_device([&](Context& context) {
    require(where.handle != nullptr && (where.dependencies != nullptr || where.count == 0));
    const GraphPtr graph = context.graphs.graph(where.graph);
    Node node = make(context);
    node.dependencies.assign(where.dependencies, where.dependencies + where.count);
    *where.handle = context.graphs.add_node(graph, std::move(node));
  });
}

template <class Parameters>
cudaError_t add_with(Addition where, const Parameters* parameters) {
  return add(where, [&](Context& context) { return node_of(context, out(parameters)); });
}

/// Changes a node's work: in its graph, or with `executable` in that instance of it.
template <class Parameters>
cudaError_t change(std::optional<cudaGraphExec_t> executable, cudaGraphNode_t handle,
                   const Parameters* parameters) {
  return call_device([&](Context& context) {
    Node& node = context.graphs.node(executable, handle);
    Node changed = node_of(context, out(parameters));
    require(node.type == changed.type);
    node.command = std::move(changed.command);
    node.parameters = std::move(changed.parameters);
    node.device = changed.device;
  });
}

cudaPitchedPtr box_of(const device::Region& region, device::Extent extent) {
  const uint64_t pitch = std::max(region.row_pitch, extent.row_bytes);
  return {region.pageable() ? region.host : reinterpret_cast<void*>(region.address), pitch,
          extent.row_bytes, std::max(region.slice_pitch / pitch, extent.rows)};
}

/// A captured copy or fill has only its command, which tells its parameters.
void recover_parameters(Node& node) {
  if (!std::holds_alternative<std::monostate>(node.parameters)) {
    return;
  }
  if (const auto* copy = std::get_if<device::Copy>(&node.command)) {
    const device::Extent extent = copy->extent;
    const bool to_device = copy->to.on_device();
    node.parameters = cudaMemcpy3DParms{
        .srcPtr = box_of(copy->from, extent),
        .dstPtr = box_of(copy->to, extent),
        .extent = {extent.row_bytes, extent.rows, extent.slices},
        .kind = copy->from.on_device()
                    ? (to_device ? cudaMemcpyDeviceToDevice : cudaMemcpyDeviceToHost)
                    : (to_device ? cudaMemcpyHostToDevice : cudaMemcpyHostToHost)};
  } else if (const auto* fill = std::get_if<device::Fill>(&node.command)) {
    if (fill->extent.slices > 1) {
      refuse_unsupported("reading back the parameters of a captured fill in three dimensions");
    }
    const cudaPitchedPtr box = box_of(fill->to, fill->extent);
    node.parameters = cudaMemsetParams{box.ptr,
                                       box.pitch,
                                       fill->value,
                                       fill->value_bytes,
                                       fill->extent.row_bytes / fill->value_bytes,
                                       fill->extent.rows};
  }
}

template <class Parameters>
cudaError_t read_back(cudaGraphNode_t handle, Parameters* parameters) {
  return call_device([&](Context& context) {
    Node& node = context.graphs.node(handle);
    recover_parameters(node);
    out(parameters) = out(std::get_if<Parameters>(&node.parameters));
  });
}

cudaMemcpy3DParms linear_copy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return {.srcPtr = {const_cast<void*>(from), bytes, bytes, 1},
          .dstPtr = {to, bytes, bytes, 1},
          .extent = {bytes, 1, 1},
          .kind = kind};
}

Node child_node(Context& context, cudaGraph_t child) {
  return {.type = cudaGraphNodeTypeGraph,
          .bodies = {context.graphs.clone(*context.graphs.graph(child))}};
}

template <class Parameters>
Node allocating(Context& context, Parameters& parameters) {
  const int device = parameters.poolProps.location.id;
  require_device(context, device);
  Node node = allocation_node(context, parameters.bytesize, device);
  parameters.dptr = reinterpret_cast<void*>(node.memory->address);
  return node;
}

#if CUDART_VERSION >= 12030
constexpr const char* kConditionLabel = "a graph's condition";

Node conditional_node(Context& context, cudaConditionalNodeParams& parameters) {
  const std::optional<memory::Allocation> word = context.memory().find(parameters.handle);
  require(word && word->label == kConditionLabel && word->address == parameters.handle &&
          parameters.size > 0);
  using Kind = device::Conditional::Kind;
  const Kind kind = parameters.type == cudaGraphCondTypeIf      ? Kind::If
                    : parameters.type == cudaGraphCondTypeWhile ? Kind::While
                                                                : Kind::Switch;
  require(kind == Kind::Switch || parameters.size <= (kind == Kind::If ? 2U : 1U));
  Node node{cudaGraphNodeTypeConditional,
            device::Conditional{kind, reinterpret_cast<const uint32_t*>(word->host)}};
  auto handles = std::make_shared<std::vector<cudaGraph_t>>();
  for (unsigned index = 0; index < parameters.size; ++index) {
    handles->push_back(context.graphs.add(node.bodies.emplace_back(std::make_shared<Graph>())));
  }
  parameters.phGraph_out = handles->data();
  node.parameters = std::move(handles);
  return node;
}
#endif

#if CUDART_VERSION >= 12020
Node any_node(Context& context, cudaGraphNodeParams& p) {
  switch (p.type) {
    case cudaGraphNodeTypeKernel:
      return node_of(context, cudaKernelNodeParams{p.kernel.func, p.kernel.gridDim,
                                                   p.kernel.blockDim, p.kernel.sharedMemBytes,
                                                   p.kernel.kernelParams, p.kernel.extra});
    case cudaGraphNodeTypeMemcpy:
      return node_of(context, p.memcpy.copyParams);
    case cudaGraphNodeTypeMemset:
      return node_of(context,
                     cudaMemsetParams{p.memset.dst, p.memset.pitch, p.memset.value,
                                      p.memset.elementSize, p.memset.width, p.memset.height});
    case cudaGraphNodeTypeHost:
      return node_of(context, cudaHostNodeParams{p.host.fn, p.host.userData});
    case cudaGraphNodeTypeGraph:
      return child_node(context, p.graph.graph);
    case cudaGraphNodeTypeEmpty:
      return {};
    case cudaGraphNodeTypeWaitEvent:
      return event_node(context, p.type, p.eventWait.event);
    case cudaGraphNodeTypeEventRecord:
      return event_node(context, p.type, p.eventRecord.event);
    case cudaGraphNodeTypeMemAlloc:
      return allocating(context, p.alloc);
    case cudaGraphNodeTypeMemFree:
      return freeing_node(context, address_of(p.free.dptr));
#if CUDART_VERSION >= 12030
    case cudaGraphNodeTypeConditional:
      return conditional_node(context, p.conditional);
#endif
    default:
      refuse_unsupported("graph nodes for external semaphores");
  }
}
#endif

/// Fills the program's array as far as it goes, or without one tells how long it has to be.
void give_list(const Nodes& nodes, cudaGraphNode_t* list, size_t* count) {
  if (list != nullptr) {
    std::fill_n(list, out(count), nullptr);
    std::copy_n(nodes.begin(), std::min(*count, nodes.size()), list);
  }
  out(count) = list != nullptr ? std::min(*count, nodes.size()) : nodes.size();
}

template <class Keep>
Nodes nodes_where(const Graph& graph, Keep keep) {
  Nodes nodes;
  for (const auto& [handle, node] : graph.nodes) {
    if (keep(node)) {
      nodes.push_back(handle);
    }
  }
  return nodes;
}

cudaError_t change_edges(cudaGraph_t handle, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                         size_t count, bool adds) {
  return call_device([&](Context& context) {
    const GraphPtr graph = context.graphs.graph(handle);
    require(count == 0 || (from != nullptr && to != nullptr));
    for (size_t i = 0; i < count; ++i) {
      require(graph->nodes.contains(from[i]) && graph->nodes.contains(to[i]));
      Nodes& earlier = graph->nodes[to[i]].dependencies;
      require((std::ranges::count(earlier, from[i]) == 0) == adds);
      adds ? earlier.push_back(from[i]) : static_cast<void>(std::erase(earlier, from[i]));
    }
  });
}

}  // namespace

// CUDA 13 gave these calls a parameter for data on the edges, which only lets work start sooner.
#if CUDART_VERSION >= 13000
#define GIVEN_EDGE_DATA const cudaGraphEdgeData* /*data*/,
#define ASKED_EDGE_DATA cudaGraphEdgeData *data,
#define GIVE_EDGE_DATA(count) std::fill_n(data, data != nullptr ? (count) : 0, cudaGraphEdgeData{})
#else
#define GIVEN_EDGE_DATA
#define ASKED_EDGE_DATA
#define GIVE_EDGE_DATA(count)
#endif

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return call_device([&](Context& context) {
    require(flags == 0);
    out(graph) = context.graphs.add(std::make_shared<Graph>());
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return call_device([&](Context& context) { context.graphs.destroy(graph); });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  return call_device([&](Context& context) {
    out(clone) = context.graphs.add(context.graphs.clone(*context.graphs.graph(graph)));
  });
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* found, cudaGraphNode_t original,
                                     cudaGraph_t clone) {
  return call_device([&](Context& context) {
    const Nodes nodes = nodes_where(*context.graphs.graph(clone),
                                    [&](const Node& node) { return node.original == original; });
    require(original != nullptr && !nodes.empty());
    out(found) = nodes.front();
  });
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                  const cudaGraphNode_t* after, size_t count) {
  return add({node, graph, after, count}, [](Context&) { return Node{}; });
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, size_t count,
                                   const cudaKernelNodeParams* parameters) {
  return add_with({node, graph, after, count}, parameters);
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, size_t count,
                                   const cudaMemcpy3DParms* parameters) {
  return add_with({node, graph, after, count}, parameters);
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph,
                                     const cudaGraphNode_t* after, size_t count, void* to,
                                     const void* from, size_t bytes, cudaMemcpyKind kind) {
  const cudaMemcpy3DParms parameters = linear_copy(to, from, bytes, kind);
  return add_with({node, graph, after, count}, &parameters);
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, size_t count,
                                   const cudaMemsetParams* parameters) {
  return add_with({node, graph, after, count}, parameters);
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                 const cudaGraphNode_t* after, size_t count,
                                 const cudaHostNodeParams* parameters) {
  return add_with({node, graph, after, count}, parameters);
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                       const cudaGraphNode_t* after, size_t count,
                                       cudaGraph_t child) {
  return add({node, graph, after, count},
             [&](Context& context) { return child_node(context, child); });
}

cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                        const cudaGraphNode_t* after, size_t count,
                                        cudaEvent_t event) {
  return add({node, graph, after, count}, [&](Context& context) {
    return event_node(context, cudaGraphNodeTypeEventRecord, event);
  });
}

cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                      const cudaGraphNode_t* after, size_t count,
                                      cudaEvent_t event) {
  return add({node, graph, after, count}, [&](Context& context) {
    return event_node(context, cudaGraphNodeTypeWaitEvent, event);
  });
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                     const cudaGraphNode_t* after, size_t count,
                                     cudaMemAllocNodeParams* parameters) {
  return add({node, graph, after, count},
             [&](Context& context) { return allocating(context, out(parameters)); });
}

cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                    const cudaGraphNode_t* after, size_t count, void* pointer) {
  return add({node, graph, after, count},
             [&](Context& context) { return freeing_node(context, address_of(pointer)); });
}

#if CUDART_VERSION >= 12020
cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                             GIVEN_EDGE_DATA size_t count, cudaGraphNodeParams* parameters) {
  return add({node, graph, after, count},
             [&](Context& context) { return any_node(context, out(parameters)); });
}
#endif

#if CUDART_VERSION >= 12030
// The handle is the address of the word that holds the condition.
cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle* handle, cudaGraph_t graph,
                                             unsigned value, unsigned flags) {
  return call_device([&](Context& context) {
    require_flags(flags, cudaGraphCondAssignDefault);
    const GraphPtr owner = context.graphs.graph(graph);
    const auto word = context.memory().allocate(sizeof value, memory::MemoryKind::Device,
                                                kConditionLabel, context.device().number());
    require(word.has_value(), cudaErrorMemoryAllocation);
    if (flags != 0) {
      owner->defaults.push_back(
          std::get<device::Fill>(plan_fill(context, {reinterpret_cast<void*>(word->address)},
                                           {sizeof value, 1, 1}, value, sizeof value)));
    }
    out(handle) = word->address;
  });
}
#endif

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
  return call_device([&](Context& context) {
    const GraphPtr graph = context.graphs.graph_of(node);
    graph->nodes.erase(node);
    for (auto& entry : graph->nodes) {
      std::erase(entry.second.dependencies, node);
    }
  });
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to, GIVEN_EDGE_DATA size_t count) {
  return change_edges(graph, from, to, count, true);
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                        const cudaGraphNode_t* to, GIVEN_EDGE_DATA size_t count) {
  return change_edges(graph, from, to, count, false);
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return call_device([&](Context& context) {
    give_list(nodes_where(*context.graphs.graph(graph), [](const Node&) { return true; }), nodes,
              count);
  });
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return call_device([&](Context& context) {
    give_list(nodes_where(*context.graphs.graph(graph),
                          [](const Node& node) { return node.dependencies.empty(); }),
              nodes, count);
  });
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                              ASKED_EDGE_DATA size_t* count) {
  return call_device([&](Context& context) {
    Nodes starts;
    Nodes ends;
    for (const auto& [handle, node] : context.graphs.graph(graph)->nodes) {
      starts.insert(starts.end(), node.dependencies.begin(), node.dependencies.end());
      ends.resize(starts.size(), handle);
    }
    size_t room = out(count);
    give_list(starts, from, &room);
    give_list(ends, to, count);
    GIVE_EDGE_DATA(to != nullptr ? *count : 0);
  });
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                         ASKED_EDGE_DATA size_t* count) {
  return call_device([&](Context& context) {
    give_list(context.graphs.node(node).dependencies, nodes, count);
    GIVE_EDGE_DATA(nodes != nullptr ? *count : 0);
  });
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                           ASKED_EDGE_DATA size_t* count) {
  return call_device([&](Context& context) {
    const auto depends = [&](const Node& other) {
      return std::ranges::count(other.dependencies, node) != 0;
    };
    give_list(nodes_where(*context.graphs.graph_of(node), depends), nodes, count);
    GIVE_EDGE_DATA(nodes != nullptr ? *count : 0);
  });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  return call_device([&](Context& context) { out(type) = context.graphs.node(node).type; });
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t handle, cudaKernelNodeParams* parameters) {
  return call_device([&](Context& context) {
    Node& node = context.graphs.node(handle);
    auto& given = out(std::get_if<KernelParameters>(&node.parameters));
    auto& launch = std::get<device::KernelLaunch>(node.command);
    given.arguments.clear();
    for (const ptx::Variable& parameter : launch.kernel->declaration().parameters) {
      given.arguments.push_back(launch.parameters.data() + parameter.offset);
    }
    const auto& [grid, block, shared_bytes] = launch.shape;
    out(parameters) = {const_cast<void*>(given.stub),
                       {grid.x, grid.y, grid.z},
                       {block.x, block.y, block.z},
                       static_cast<unsigned>(shared_bytes),
                       given.arguments.data()};
  });
}

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms* parameters) {
  return read_back(node, parameters);
}

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, cudaMemsetParams* parameters) {
  return read_back(node, parameters);
}

cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, cudaHostNodeParams* parameters) {
  return read_back(node, parameters);
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node,
                                         const cudaKernelNodeParams* parameters) {
  return change(std::nullopt, node, parameters);
}

cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node,
                                         const cudaMemcpy3DParms* parameters) {
  return change(std::nullopt, node, parameters);
}

cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void* to, const void* from,
                                           size_t bytes, cudaMemcpyKind kind) {
  const cudaMemcpy3DParms parameters = linear_copy(to, from, bytes, kind);
  return change(std::nullopt, node, &parameters);
}

cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t node, const cudaMemsetParams* parameters) {
  return change(std::nullopt, node, parameters);
}

cudaError_t cudaGraphHostNodeSetParams(cudaGraphNode_t node, const cudaHostNodeParams* parameters) {
  return change(std::nullopt, node, parameters);
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* parameters) {
  return change(executable, node, parameters);
}

cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaMemcpy3DParms* parameters) {
  return change(executable, node, parameters);
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t executable, cudaGraphNode_t node,
                                               void* to, const void* from, size_t bytes,
                                               cudaMemcpyKind kind) {
  const cudaMemcpy3DParms parameters = linear_copy(to, from, bytes, kind);
  return change(executable, node, &parameters);
}

cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaMemsetParams* parameters) {
  return change(executable, node, parameters);
}

cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                           const cudaHostNodeParams* parameters) {
  return change(executable, node, parameters);
}
