#include "sim/runtime/graphs.h"

#include <algorithm>
#include <set>

#include "sim/runtime/call.h"
#include "sim/runtime/mistakes.h"

namespace warpsim::runtime {
namespace {

constexpr std::string_view kCaptureIsVoid =
    "a stream is being captured, and that capture is now void";
constexpr std::string_view kWaitLater =
    "Captured work does not run yet. Wait for it after cudaGraphLaunch.";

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

void Graphs::forget(uint32_t device) {
  const auto uses_it = [&](const GraphPtr& graph) { return uses_device(*graph, device); };
  graphs_.remove_if(uses_it);
  executables.remove_if(uses_it);
  live_memory.remove_if([&](const auto& memory) { return memory->device == device; });
  const std::lock_guard lock(captures_mutex_);
  std::erase_if(captures_,
                [&](const auto& entry) { return entry.second.capture->device == device; });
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

Node& Graphs::node(std::optional<cudaGraphExec_t> executable, cudaGraphNode_t handle) const {
  if (!executable) {
    return node(handle);
  }
  const GraphPtr instance = executables.at(*executable, cudaErrorInvalidValue);
  require(instance->nodes.contains(handle));
  return instance->nodes.at(handle);
}

void Graphs::begin_capture(const device::Stream& stream, cudaGraph_t graph, Nodes nodes,
                           cudaStreamCaptureMode mode) {
  const std::lock_guard lock(captures_mutex_);
  require(!captures_.contains(stream.id()), cudaErrorIllegalState);
  const Capture capture{.graph = graph,
                        .id = ++captures_begun_,
                        .origin = stream.id(),
                        .device = stream.device(),
                        .blocks = stream.kind() == device::StreamKind::Blocking,
                        .mode = mode,
                        .thread = std::this_thread::get_id()};
  captures_[stream.id()] = {std::make_shared<Capture>(capture), std::move(nodes)};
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
  if (!leads_to(*graph(capture.graph), ends, last.nodes)) {
    refuse_with_note(
        "cudaStreamEndCapture",
        "a stream that joined the capture has work that the first one never waits for",
        "Record an event at the end of that stream, and let the first one wait for it.",
        cudaErrorStreamCaptureUnjoined);
  }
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

template <class Forbids>
bool Graphs::invalidate_where(Forbids forbids) {
  const std::lock_guard lock(captures_mutex_);
  bool any = false;
  for (const auto& [stream, frontier] : captures_) {
    if (forbids(stream, *frontier.capture)) {
      frontier.capture->invalidated = true;
      any = true;
    }
  }
  return any;
}

void Graphs::refuse_if_captured(const device::Stream& stream) {
  refuse_implicit_wait(stream);
  if (invalidate_where([&](uint64_t id, const Capture&) { return id == stream.id(); })) {
    refuse_with_note("A call that waits for a stream or asks about it",
                     "the stream is being captured, and that capture is now void", kWaitLater,
                     cudaErrorStreamCaptureUnsupported);
  }
}

void Graphs::refuse_implicit_wait(const device::Stream& stream) {
  if (stream.kind() == device::StreamKind::Legacy &&
      invalidate_where([&](uint64_t, const Capture& capture) {
        return capture.blocks && capture.device == stream.device();
      })) {
    refuse_with_note("A launch or a call in the default stream",
                     "another stream is being captured, and that capture is now void",
                     "Name the captured stream in each launch, as in <<<grid, block, 0, stream>>>, "
                     "and copy with cudaMemcpyAsync.",
                     cudaErrorStreamCaptureImplicit);
  }
}

void Graphs::refuse_device_wait(uint32_t device) {
  if (invalidate_where(
          [&](uint64_t, const Capture& capture) { return capture.device == device; })) {
    refuse_with_note("cudaDeviceSynchronize", kCaptureIsVoid, kWaitLater,
                     cudaErrorStreamCaptureUnsupported);
  }
}

void Graphs::refuse_unsafe(std::string_view call) {
  const cudaStreamCaptureMode own = mode_of_thread();
  const auto forbids = [&](uint64_t, const Capture& capture) {
    return capture.thread == std::this_thread::get_id()
               ? capture.mode != cudaStreamCaptureModeRelaxed
               : capture.mode == cudaStreamCaptureModeGlobal && own == cudaStreamCaptureModeGlobal;
  };
  if (own != cudaStreamCaptureModeRelaxed && invalidate_where(forbids)) {
    refuse_with_note(
        call, kCaptureIsVoid,
        "Allocate before the capture and free after it, or use cudaMallocAsync and cudaFreeAsync.",
        cudaErrorStreamCaptureUnsupported);
  }
}

cudaStreamCaptureMode& Graphs::mode_of_thread() {
  thread_local cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
  return mode;
}

}  // namespace warpsim::runtime
