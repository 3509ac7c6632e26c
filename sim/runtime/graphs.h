// A context's graphs by their handles, and the streams that are being captured into one.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "sim/runtime/graph.h"
#include "sim/runtime/handles.h"

namespace warpsim::runtime {

struct Capture {
  cudaGraph_t graph = nullptr;
  uint64_t id = 0;
  /// The id of the stream that began it.
  uint64_t origin = 0;
  bool invalidated = false;
  bool ended = false;
};

/// Where a stream or an event stands in a capture: the nodes that the next one will wait for.
struct Frontier {
  std::shared_ptr<Capture> capture;
  Nodes nodes;
};

/// As in CUDA, one graph is for one thread at a time. Its members refuse a stale handle.
class Graphs {
 public:
  cudaGraph_t add(GraphPtr graph) { return graphs_.add(std::move(graph)); }
  GraphPtr graph(cudaGraph_t handle) const;
  void destroy(cudaGraph_t handle);
  /// With nodes of its own, bodies included.
  GraphPtr clone(const Graph& graph);

  cudaGraphNode_t add_node(const GraphPtr& graph, Node node);
  GraphPtr graph_of(cudaGraphNode_t node) const;
  Node& node(cudaGraphNode_t handle) const;

  Handles<cudaGraphExec_t, GraphPtr> executables;
  /// What graphs have allocated and nobody has freed, and all that they could allocate.
  Handles<uint64_t, std::shared_ptr<const GraphMemory>> live_memory;
  Handles<uint64_t, std::weak_ptr<const GraphMemory>> known_memory;
  std::atomic<uint64_t> reserved_bytes = 0;

  void begin_capture(uint64_t stream, cudaGraph_t graph, Nodes nodes);
  /// Gives the graph, or refuses where the capture went wrong.
  cudaGraph_t end_capture(uint64_t stream);
  /// Nothing unless the stream is being captured. The nodes stay put until the stream is used
  /// again.
  const Frontier* frontier_of(uint64_t stream) const;
  /// Makes the stream's next node wait for `other` too, or only for that.
  void join(uint64_t stream, const Frontier& other, bool replaces = false);
  /// Adds the node to the stream's capture. False if there is none.
  bool capture(uint64_t stream, Node& node);
  /// For a call that cannot be captured.
  void refuse_if_captured(uint64_t stream);

 private:
  Handles<cudaGraph_t, GraphPtr> graphs_;
  Handles<cudaGraphNode_t, std::weak_ptr<Graph>> owners_;
  mutable std::mutex captures_mutex_;
  std::map<uint64_t, Frontier> captures_;
  uint64_t captures_begun_ = 0;
};

}  // namespace warpsim::runtime
