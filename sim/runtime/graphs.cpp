#include "sim/runtime/graphs.h"

#include <algorithm>
#include <set>

#include "sim/runtime/call.h"

namespace warpsim::runtime {
namespace {

/// Whether every node of `branch` comes before one of `ends`, or is one.
bool leads_to(const Graph& graph, const Nodes& branch, Nodes ends) {
  std::set<cudaGraphNode_t> reached;
  while (!ends.empty()) {
    const auto node = graph.nodes.find(ends.back());
    ends.pop_back();
    if (node != graph.nodes.end() && reached.insert(node->first).second) {
      ends.insert(ends.end(), node->second.dependencies.begin(), node->second.dependencies.end());
    }
  }
  return std::ranges::all_of(branch, [&](cudaGraphNode_t node) { return reached.contains(node); });
}

}  // namespace

GraphPtr Graphs::graph(cudaGraph_t handle) const {
  return graphs_.at(handle, cudaErrorInvalidValue);
}

void Graphs::destroy(cudaGraph_t handle) {
  for (const auto& entry : graph(handle)->nodes) {
    owners_.remove(entry.first);
  }
  graphs_.remove(handle);
}

GraphPtr Graphs::clone(const Graph& graph) {
  auto copy = std::make_shared<Graph>(Graph{.defaults = graph.defaults});
  std::map<cudaGraphNode_t, cudaGraphNode_t> clones;
  for (const auto& entry : graph.nodes) {
    clones[entry.first] = owners_.add(copy);
  }
  for (const auto& [handle, node] : graph.nodes) {
    Node& made = copy->nodes[clones[handle]] = node;
    made.original = handle;
    for (cudaGraphNode_t& earlier : made.dependencies) {
      earlier = clones[earlier];
    }
    for (GraphPtr& body : made.bodies) {
      body = clone(*body);
    }
  }
  return copy;
}

cudaGraphNode_t Graphs::add_node(const GraphPtr& graph, Node node) {
  for (const cudaGraphNode_t earlier : node.dependencies) {
    require(graph->nodes.contains(earlier));
  }
  const cudaGraphNode_t handle = owners_.add(graph);
  graph->nodes.emplace(handle, std::move(node));
  return handle;
}

GraphPtr Graphs::graph_of(cudaGraphNode_t node) const {
  GraphPtr owner = owners_.at(node, cudaErrorInvalidValue).lock();
  require(owner && owner->nodes.contains(node));
  return owner;
}

Node& Graphs::node(cudaGraphNode_t handle) const { return graph_of(handle)->nodes.at(handle); }

void Graphs::begin_capture(uint64_t stream, cudaGraph_t graph, Nodes nodes) {
  const std::lock_guard lock(captures_mutex_);
  require(!captures_.contains(stream), cudaErrorIllegalState);
  captures_[stream] = {std::make_shared<Capture>(Capture{graph, ++captures_begun_, stream}),
                       std::move(nodes)};
}

cudaGraph_t Graphs::end_capture(uint64_t stream) {
  const std::lock_guard lock(captures_mutex_);
  require(captures_.contains(stream), cudaErrorIllegalState);
  const Frontier last = captures_[stream];
  Capture& capture = *last.capture;
  require(capture.origin == stream, cudaErrorStreamCaptureUnmatched);
  capture.ended = true;
  Nodes ends;
  std::erase_if(captures_, [&](const auto& entry) {
    const Frontier& branch = entry.second;
    if (branch.capture == last.capture && entry.first != stream) {
      ends.insert(ends.end(), branch.nodes.begin(), branch.nodes.end());
    }
    return branch.capture == last.capture;
  });
  require(!capture.invalidated, cudaErrorStreamCaptureInvalidated);
  require(leads_to(*graph(capture.graph), ends, last.nodes), cudaErrorStreamCaptureUnjoined);
  return capture.graph;
}

const Frontier* Graphs::frontier_of(uint64_t stream) const {
  const std::lock_guard lock(captures_mutex_);
  const auto found = captures_.find(stream);
  return found == captures_.end() ? nullptr : &found->second;
}

void Graphs::join(uint64_t stream, const Frontier& other, bool replaces) {
  const std::lock_guard lock(captures_mutex_);
  Frontier& own = captures_.try_emplace(stream, Frontier{other.capture}).first->second;
  require(own.capture == other.capture, cudaErrorStreamCaptureMerge);
  if (replaces) {
    own.nodes.clear();
  }
  for (const cudaGraphNode_t node : other.nodes) {
    if (std::ranges::count(own.nodes, node) == 0) {
      own.nodes.push_back(node);
    }
  }
}

bool Graphs::capture(uint64_t stream, Node& node) {
  const std::lock_guard lock(captures_mutex_);
  const auto found = captures_.find(stream);
  if (found == captures_.end()) {
    return false;
  }
  Frontier& frontier = found->second;
  require(!frontier.capture->invalidated, cudaErrorStreamCaptureInvalidated);
  node.dependencies = frontier.nodes;
  frontier.nodes = {add_node(graph(frontier.capture->graph), std::move(node))};
  return true;
}

void Graphs::refuse_if_captured(uint64_t stream) {
  const std::lock_guard lock(captures_mutex_);
  if (const auto found = captures_.find(stream); found != captures_.end()) {
    found->second.capture->invalidated = true;
    throw Refusal{cudaErrorStreamCaptureUnsupported};
  }
}

}  // namespace warpsim::runtime
