#include "sim/cuda/graph.h"

#include <fmt/core.h>

#include "sim/cuda/mistakes.h"
#include "sim/cuda/process.h"

namespace warpsim::cuda {
namespace {

using Indices = std::vector<size_t>;

size_t append(FlatGraph& to, FlatNode node) {
  to.push_back(std::move(node));
  return to.size() - 1;
}

device::CommandGraph commands_of(const Graph& graph) {
  device::CommandGraph commands;
  for (FlatNode& flat : flatten(graph)) {
    commands.nodes.push_back({std::move(flat.command), std::move(flat.after)});
  }
  return commands;
}

/// With its bodies, if it is a conditional node.
device::Command command_of(const Node& node) {
  device::Command command = node.enabled ? node.command : device::Marker{};
  if (auto* conditional = std::get_if<device::Conditional>(&command)) {
    auto bodies = std::make_shared<std::vector<device::CommandGraph>>();
    for (const GraphPtr& body : node.bodies) {
      bodies->push_back(commands_of(*body));
    }
    conditional->bodies = std::move(bodies);
  }
  return command;
}

/// Adds the graph's commands after the one at `start`, and gives the one that ends them.
size_t append(FlatGraph& to, const Graph& graph, size_t start) {
  for (const auto& [handle, condition] : graph.conditions) {
    start = condition->reset ? append(to, {*condition->reset, {start}}) : start;
  }
  std::map<NodeHandle, size_t> ends;
  for (const NodeHandle handle : in_running_order(graph)) {
    const Node& node = graph.nodes.at(handle);
    Indices after;
    for (const Edge& edge : node.edges) {
      after.push_back(ends[edge.from]);
    }
    const size_t own =
        append(to, {command_of(node), after.empty() ? Indices{start} : after, &node});
    ends[handle] = node.type == NodeType::Child ? append(to, *node.bodies.front(), own) : own;
  }
  Indices last = {start};
  for (const NodeHandle exit : exits_of(graph)) {
    last.push_back(ends[exit]);
  }
  return append(to, {device::Marker{}, last});
}

std::string label_of(const Node& node) {
  if (const auto* call = std::get_if<device::LibraryCall>(&node.command)) {
    return call->name;
  }
  if (const auto* launch = std::get_if<LaunchParams>(&node.params)) {
    const auto& [grid, block, shared_bytes] = launch->shape;
    return fmt::format("{}\\n<<<({}, {}, {}), ({}, {}, {}), {}>>>", launch->kernel->name(), grid.x,
                       grid.y, grid.z, block.x, block.y, block.z, shared_bytes);
  }
  // clang-format off
  switch (node.type) {
    case NodeType::Copy:        return fmt::format("copy {} bytes", node.get<CopyParams>().extent.bytes());
    case NodeType::Fill:        return fmt::format("fill {} bytes", node.get<FillParams>().extent.bytes());
    case NodeType::Host:        return "host function";
    case NodeType::Child:       return "child graph";
    case NodeType::WaitEvent:   return "wait for an event";
    case NodeType::RecordEvent: return "record an event";
    case NodeType::Allocate:    return fmt::format("allocate {} bytes", node.memory().bytes);
    case NodeType::Free:        return fmt::format("free {} bytes", node.memory().bytes);
    case NodeType::Conditional: return "condition";
    default:                    return "empty";
  }
  // clang-format on
}

/// A node's bodies are framed together with it.
void draw_nodes(const Graph& graph, std::ostream& file) {
  for (const auto& [handle, node] : graph.nodes) {
    const auto id = static_cast<uintptr_t>(handle);
    const std::string box = fmt::format("n{} [shape=box, label=\"{}\"];\n", id, label_of(node));
    if (node.bodies.empty()) {
      file << box;
    } else {
      file << fmt::format("subgraph cluster_{} {{\n{}", id, box);
      for (const GraphPtr& body : node.bodies) {
        draw_nodes(*body, file);
      }
      file << "}\n";
    }
    for (const Edge& edge : node.edges) {
      file << fmt::format("n{} -> n{};\n", static_cast<uintptr_t>(edge.from), id);
    }
  }
}

}  // namespace

Node kernel_node(Devices& devices, LaunchParams launch, const void* const* arguments) {
  if (launch.attributes.find(Attribute::DeviceUpdatable).value_or(0) != 0) {
    refuse_unsupported("kernel nodes that kernels update");
  }
  device::KernelLaunch command =
      plan_launch(devices, launch, pack_arguments(*launch.kernel, arguments));
  return {NodeType::Kernel, std::move(launch), std::move(command)};
}

void** argument_pointers_of(Node& node) {
  node.argument_pointers.clear();
  for (const ptx::Variable& parameter : node.get<LaunchParams>().kernel->declaration().parameters) {
    node.argument_pointers.push_back(
        std::get<device::KernelLaunch>(node.command).parameters.data() + parameter.offset);
  }
  return node.argument_pointers.data();
}

Node host_node(HostParams params) {
  require(params.function != nullptr);
  const auto unless_faulted = [params](device::StickyError fault) {
    if (!fault) {
      params.function(params.data);
    }
  };
  return {NodeType::Host, params, host_call(unless_faulted)};
}

std::vector<Node> split_into_planes(Node node) {
  std::vector<Node> planes;
  if (node.type == NodeType::Fill) {
    auto& params = std::get<FillParams>(node.params);
    auto& fill = std::get<device::Fill>(node.command);
    const uint64_t slices = std::exchange(params.extent.slices, 1);
    fill.extent.slices = 1;
    for (uint64_t slice = 1; slice < slices; ++slice) {
      planes.push_back(node);
      params.to.address = fill.to.address += fill.to.slice_pitch;
      fill.to.host += fill.to.slice_pitch;
    }
  }
  planes.push_back(std::move(node));
  return planes;
}

bool has_memory_nodes(const Graph& graph) {
  return any_node(
      graph, [](const Node& node) { return std::holds_alternative<AllocationPtr>(node.params); });
}

bool has_memory_or_conditions(const Graph& graph) {
  return has_memory_nodes(graph) ||
         any_node(graph, [](const Node& node) { return node.type == NodeType::Conditional; });
}

bool uses_device(const Graph& graph, uint32_t device) {
  return any_node(graph, [&](const Node& node) {
    const auto* launch = std::get_if<LaunchParams>(&node.params);
    const auto* memory = std::get_if<AllocationPtr>(&node.params);
    return (launch != nullptr && launch->kernel->module().device() == device) ||
           (memory != nullptr && (*memory)->device == device);
  });
}

Nodes in_running_order(const Graph& graph) {
  std::map<NodeHandle, size_t> awaited;
  std::multimap<NodeHandle, NodeHandle> dependents;
  std::set<NodeHandle> ready;
  for (const auto& [handle, node] : graph.nodes) {
    awaited[handle] = node.edges.size();
    for (const Edge& edge : node.edges) {
      dependents.emplace(edge.from, handle);
    }
    if (node.edges.empty()) {
      ready.insert(handle);
    }
  }
  Nodes order;
  while (!ready.empty()) {
    order.push_back(ready.extract(ready.begin()).value());
    for (auto [edge, end] = dependents.equal_range(order.back()); edge != end; ++edge) {
      if (--awaited[edge->second] == 0) {
        ready.insert(edge->second);
      }
    }
  }
  return order;
}

Nodes exits_of(const Graph& graph) {
  std::set<NodeHandle> awaited;
  for (const auto& [handle, node] : graph.nodes) {
    for (const Edge& edge : node.edges) {
      awaited.insert(edge.from);
    }
  }
  Nodes exits;
  for (const auto& [handle, node] : graph.nodes) {
    if (!awaited.contains(handle)) {
      exits.push_back(handle);
    }
  }
  return exits;
}

GraphPtr snapshot_of(const Graph& graph) {
  auto copy = std::make_shared<Graph>(graph);
  for (auto& [handle, node] : copy->nodes) {
    for (GraphPtr& body : node.bodies) {
      body = snapshot_of(*body);
    }
  }
  return copy;
}

FlatGraph flatten(const Graph& graph) {
  FlatGraph flat;
  append(flat, graph, append(flat, {device::Marker{}}));
  return flat;
}

void draw(const Graph& graph, std::ostream& file) {
  file << "digraph dot {\n";
  draw_nodes(graph, file);
  file << "}\n" << std::flush;
}

}  // namespace warpsim::cuda
