// The nodes of graphs that name a variable, an event, an allocation or another graph, and a graph's
// picture.
#include <fmt/core.h>

#include <fstream>
#include <optional>
#include <string>

#include "sim/runtime/call.h"
#include "sim/runtime/nodes.h"

using namespace warpsim;
using namespace warpsim::runtime;

namespace {

/// Both hand the plain copy to `use`, which is a call of the runtime.
template <class Use>
cudaError_t to_symbol(SymbolCopy copy, const void* from, Use use) {
  return call_device([&](Context& context) {
    return use(destination_in_symbol(context, "A copy node", copy), from);
  });
}

template <class Use>
cudaError_t from_symbol(SymbolCopy copy, void* to, Use use) {
  return call_device(
      [&](Context& context) { return use(to, source_in_symbol(context, "A copy node", copy)); });
}

Node& node_as(Context& context, cudaGraphNode_t handle, cudaGraphNodeType type,
              std::optional<cudaGraphExec_t> executable = std::nullopt) {
  Node& node = context.graphs.node(executable, handle);
  require(node.type == type);
  return node;
}

cudaError_t get_event(cudaGraphNode_t node, cudaGraphNodeType type, cudaEvent_t* event) {
  return call_device([&](Context& context) {
    out(event) = std::get<cudaEvent_t>(node_as(context, node, type).parameters);
  });
}

/// In the node's graph, or with `executable` in that instance of it.
cudaError_t set_event(std::optional<cudaGraphExec_t> executable, cudaGraphNode_t node,
                      cudaGraphNodeType type, cudaEvent_t event) {
  return call_device([&](Context& context) {
    Node& changed = node_as(context, node, type, executable);
    changed.parameters = event_node(context, type, event).parameters;
  });
}

std::string label_of(const Node& node) {
  if (const auto* launch = std::get_if<device::KernelLaunch>(&node.command)) {
    const auto& [grid, block, shared_bytes] = launch->shape;
    return fmt::format("{}\\n<<<({}, {}, {}), ({}, {}, {}), {}>>>", launch->kernel->name(), grid.x,
                       grid.y, grid.z, block.x, block.y, block.z, shared_bytes);
  }
  if (const auto* copy = std::get_if<device::Copy>(&node.command)) {
    return fmt::format("copy {} bytes", copy->extent.bytes());
  }
  if (const auto* fill = std::get_if<device::Fill>(&node.command)) {
    return fmt::format("fill {} bytes", fill->extent.bytes());
  }
  // clang-format off
  switch (node.type) {
    case cudaGraphNodeTypeHost:        return "host function";
    case cudaGraphNodeTypeGraph:       return "child graph";
    case cudaGraphNodeTypeWaitEvent:   return "wait for an event";
    case cudaGraphNodeTypeEventRecord: return "record an event";
    case cudaGraphNodeTypeMemAlloc:    return fmt::format("allocate {} bytes", node.memory->bytes);
    case cudaGraphNodeTypeMemFree:     return fmt::format("free {} bytes", node.memory->bytes);
    default:                           return node.bodies.empty() ? "empty" : "condition";
  }
  // clang-format on
}

/// In Graphviz's language. A node's bodies are framed together with it.
void draw(const Graph& graph, std::ostream& file) {
  for (const auto& [handle, node] : graph.nodes) {
    const uint64_t id = address_of(handle);
    const std::string box = fmt::format("n{} [shape=box, label=\"{}\"];\n", id, label_of(node));
    if (node.bodies.empty()) {
      file << box;
    } else {
      file << fmt::format("subgraph cluster_{} {{\n{}", id, box);
      for (const GraphPtr& body : node.bodies) {
        draw(*body, file);
      }
      file << "}\n";
    }
    for (const cudaGraphNode_t earlier : node.dependencies) {
      file << fmt::format("n{} -> n{};\n", address_of(earlier), id);
    }
  }
}

}  // namespace

cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                           const cudaGraphNode_t* after, size_t count,
                                           const void* symbol, const void* source, size_t bytes,
                                           size_t offset, cudaMemcpyKind kind) {
  return to_symbol({symbol, bytes, offset, kind}, source, [&](void* to, const void* from) {
    return cudaGraphAddMemcpyNode1D(node, graph, after, count, to, from, bytes, kind);
  });
}

cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                             const cudaGraphNode_t* after, size_t count,
                                             void* destination, const void* symbol, size_t bytes,
                                             size_t offset, cudaMemcpyKind kind) {
  return from_symbol({symbol, bytes, offset, kind}, destination, [&](void* to, const void* from) {
    return cudaGraphAddMemcpyNode1D(node, graph, after, count, to, from, bytes, kind);
  });
}

cudaError_t cudaGraphMemcpyNodeSetParamsToSymbol(cudaGraphNode_t node, const void* symbol,
                                                 const void* source, size_t bytes, size_t offset,
                                                 cudaMemcpyKind kind) {
  return to_symbol({symbol, bytes, offset, kind}, source, [&](void* to, const void* from) {
    return cudaGraphMemcpyNodeSetParams1D(node, to, from, bytes, kind);
  });
}

cudaError_t cudaGraphMemcpyNodeSetParamsFromSymbol(cudaGraphNode_t node, void* destination,
                                                   const void* symbol, size_t bytes, size_t offset,
                                                   cudaMemcpyKind kind) {
  return from_symbol({symbol, bytes, offset, kind}, destination, [&](void* to, const void* from) {
    return cudaGraphMemcpyNodeSetParams1D(node, to, from, bytes, kind);
  });
}

cudaError_t cudaGraphExecMemcpyNodeSetParamsToSymbol(cudaGraphExec_t executable,
                                                     cudaGraphNode_t node, const void* symbol,
                                                     const void* source, size_t bytes,
                                                     size_t offset, cudaMemcpyKind kind) {
  return to_symbol({symbol, bytes, offset, kind}, source, [&](void* to, const void* from) {
    return cudaGraphExecMemcpyNodeSetParams1D(executable, node, to, from, bytes, kind);
  });
}

cudaError_t cudaGraphExecMemcpyNodeSetParamsFromSymbol(cudaGraphExec_t executable,
                                                       cudaGraphNode_t node, void* destination,
                                                       const void* symbol, size_t bytes,
                                                       size_t offset, cudaMemcpyKind kind) {
  return from_symbol({symbol, bytes, offset, kind}, destination, [&](void* to, const void* from) {
    return cudaGraphExecMemcpyNodeSetParams1D(executable, node, to, from, bytes, kind);
  });
}

cudaError_t cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event) {
  return get_event(node, cudaGraphNodeTypeEventRecord, event);
}

cudaError_t cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event) {
  return get_event(node, cudaGraphNodeTypeWaitEvent, event);
}

cudaError_t cudaGraphEventRecordNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event) {
  return set_event(std::nullopt, node, cudaGraphNodeTypeEventRecord, event);
}

cudaError_t cudaGraphEventWaitNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event) {
  return set_event(std::nullopt, node, cudaGraphNodeTypeWaitEvent, event);
}

cudaError_t cudaGraphExecEventRecordNodeSetEvent(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                 cudaEvent_t event) {
  return set_event(executable, node, cudaGraphNodeTypeEventRecord, event);
}

cudaError_t cudaGraphExecEventWaitNodeSetEvent(cudaGraphExec_t executable, cudaGraphNode_t node,
                                               cudaEvent_t event) {
  return set_event(executable, node, cudaGraphNodeTypeWaitEvent, event);
}

cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void* pointer) {
  return call_device([&](Context& context) {
    out(static_cast<void**>(pointer)) =
        reinterpret_cast<void*>(node_as(context, node, cudaGraphNodeTypeMemFree).memory->address);
  });
}

cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t* graph) {
  return call_device([&](Context& context) {
    out(graph) = context.graphs.add(node_as(context, node, cudaGraphNodeTypeGraph).bodies.front());
  });
}

// The flags only ask for more words in each box.
cudaError_t cudaGraphDebugDotPrint(cudaGraph_t handle, const char* path, unsigned /*flags*/) {
  return call_device([&](Context& context) {
    const GraphPtr graph = context.graphs.graph(handle);
    require(path != nullptr);
    std::ofstream file(path);
    file << "digraph dot {\n";
    draw(*graph, file);
    file << "}\n" << std::flush;
    require(file.good(), cudaErrorOperatingSystem);
  });
}
