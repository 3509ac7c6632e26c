// Graphs as values: nodes, each with the work that a stream would take, and what they wait for.
#pragma once

#include <map>
#include <memory>
#include <variant>
#include <vector>

#include "sim/device/command.h"
#include "sim/device/scheduler.h"
#include "sim/runtime/declarations.h"

namespace warpsim::runtime {

struct Graph;
using GraphPtr = std::shared_ptr<Graph>;
using Nodes = std::vector<cudaGraphNode_t>;

/// Memory that a node allocates. It keeps its address for as long as a graph could allocate it
/// again, and is freed with the last pointer to this.
struct GraphMemory {
  uint64_t address = 0;
  uint64_t bytes = 0;
  uint32_t device = 0;
};

/// A kernel node's parameters, with pointers to the arguments that its command holds.
struct KernelParameters {
  const void* stub = nullptr;
  std::vector<void*> arguments;
};

struct Node {
  cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
  /// Of a conditional node, it lacks the bodies.
  device::Command command;
  /// As the program gave them, to be read back. An event node has its event here, and a conditional
  /// one the handles of its bodies.
  std::variant<std::monostate, KernelParameters, cudaMemcpy3DParms, cudaMemsetParams,
               cudaHostNodeParams, cudaEvent_t, std::shared_ptr<std::vector<cudaGraph_t>>>
      parameters;
  /// Of a node that allocates or frees.
  std::shared_ptr<const GraphMemory> memory;
  /// A child graph, or a conditional node's bodies.
  std::vector<GraphPtr> bodies;
  Nodes dependencies;
  /// The node that it is a clone of.
  cudaGraphNode_t original = nullptr;
  bool enabled = true;
  /// Of a kernel: the GPU that was current, which need not be the launching stream's.
  uint32_t device = 0;
};

struct Graph {
  /// Handles rise, so these stand in the order of their making.
  std::map<cudaGraphNode_t, Node> nodes;
  /// Gives the conditions their values as a launch starts.
  std::vector<device::Fill> defaults;
  /// Of an instance: how it was made, and the end of its last launch, which the next waits for.
  uint64_t flags = 0;
  device::Ticket last_launch;
};

/// Each node after all that it depends on, and else the earliest first. Refuses a cycle.
Nodes in_running_order(const Graph& graph);

/// Whether a kernel of the graph runs on that GPU, or a node allocates or frees there.
bool uses_device(const Graph& graph, uint32_t device);

/// A copy that later changes to the graph or its bodies do not reach. Nodes keep their handles.
GraphPtr snapshot_of(const Graph& graph);

/// The commands of a conditional node's body or a child graph.
void append_commands(const Graph& graph, std::vector<device::Command>& commands);
device::Command command_of(const Node& node);

/// Whether the nodes of the two, in the order of their making, have the same kinds and
/// dependencies.
bool have_same_shape(const Graph& a, const Graph& b);

}  // namespace warpsim::runtime
