// A context's graphs by their handles, and the streams that are being captured into one.
#pragma once

#include <array>
#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <thread>

#include "shared/run/settings.h"
#include "sim/runtime/graph.h"
#include "sim/runtime/handles.h"

namespace warpsim::runtime {

struct Capture {
  cudaGraph_t graph = nullptr;
  uint64_t id = 0;
  /// The id of the stream that began it.
  uint64_t origin = 0;
  uint32_t device = 0;
  /// Whether that stream takes turns with the legacy one.
  bool blocks = false;
  cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
  std::thread::id thread;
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
  /// Destroys what needs the GPU, before that is reset.
  void forget(uint32_t device);
  /// With nodes of its own, bodies included.
  GraphPtr clone(const Graph& graph);

  cudaGraphNode_t add_node(const GraphPtr& graph, Node node);
  GraphPtr graph_of(cudaGraphNode_t node) const;
  Node& node(cudaGraphNode_t handle) const;
  /// In its graph, or with `executable` in that instance of it.
  Node& node(std::optional<cudaGraphExec_t> executable, cudaGraphNode_t handle) const;

  Handles<cudaGraphExec_t, GraphPtr> executables;
  /// What graphs have allocated and nobody has freed, and all that they could allocate.
  Handles<uint64_t, std::shared_ptr<const GraphMemory>> live_memory;
  Handles<uint64_t, std::weak_ptr<const GraphMemory>> known_memory;
  /// For each GPU.
  std::array<std::atomic<uint64_t>, RunSettings::kMostGpus> reserved_bytes{};

  void begin_capture(const device::Stream& stream, cudaGraph_t graph, Nodes nodes,
                     cudaStreamCaptureMode mode);
  /// Gives the graph, or refuses where the capture went wrong.
  cudaGraph_t end_capture(uint64_t stream);
  /// Nothing unless the stream is being captured. The nodes stay put until the stream is used
  /// again.
  const Frontier* frontier_of(uint64_t stream) const;
  /// Makes the stream's next node wait for `other` too, or only for that.
  void join(uint64_t stream, const Frontier& other, bool replaces = false);
  /// Adds the node to the stream's capture. False if there is none.
  bool capture(uint64_t stream, Node& node);

  /// Each of these refuses a call that a capture forbids, and invalidates that capture.
  /// For one that waits for the stream, or asks about it.
  void refuse_if_captured(const device::Stream& stream);
  /// For work in the legacy stream, which would have to wait for the captured one.
  void refuse_implicit_wait(const device::Stream& stream);
  void refuse_device_wait(uint32_t device);
  /// For one that a graph would not repeat, such as cudaMalloc. The modes decide.
  void refuse_unsafe(std::string_view call);

  /// What the calling thread heeds of the captures' modes.
  static cudaStreamCaptureMode& mode_of_thread();

 private:
  /// Whether `forbids(stream's id, capture)` holds for any.
  template <class Forbids>
  bool invalidate_where(Forbids forbids);

  Handles<cudaGraph_t, GraphPtr> graphs_;
  Handles<cudaGraphNode_t, std::weak_ptr<Graph>> owners_;
  mutable std::mutex captures_mutex_;
  std::map<uint64_t, Frontier> captures_;
  uint64_t captures_begun_ = 0;
};

}  // namespace warpsim::runtime
