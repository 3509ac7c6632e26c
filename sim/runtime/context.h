// The runtime's state in this process. It is made by the first call that needs it and never
// destroyed, so that calls from static destructors still find it.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <map>
#include <mutex>
#include <string_view>

#include "shared/diagnostic.h"
#include "shared/run/recorder.h"
#include "sim/device/system.h"
#include "sim/runtime/declarations.h"
#include "sim/runtime/graphs.h"
#include "sim/runtime/handles.h"

namespace warpsim::runtime {

struct Event {
  bool timed = true;
  uint32_t device = 0;
  /// Null until the event is recorded.
  device::Ticket ticket;
  /// Where it was last recorded, if that was in a capture.
  Frontier captured;
};

struct Array {
  memory::Image image;
  cudaChannelFormatDesc format{};
  cudaExtent extent{};
  unsigned flags = 0;
};

/// What a texture or surface object was made from.
struct TextureSource {
  cudaResourceDesc resource{};
  cudaTextureDesc sampling{};
};

struct Pool {
  explicit Pool(uint32_t on_device) : device(on_device) {}

  const uint32_t device;
  std::atomic<uint64_t> used_bytes = 0;
  std::atomic<uint64_t> most_bytes = 0;
  /// These change no result here.
  uint64_t release_threshold = 0;
  std::array<int, 3> switches = {1, 1, 1};
};

/// What a program can set and read back for a device.
struct Preferences {
  unsigned device_flags = 0;
  cudaFuncCache cache_config = cudaFuncCachePreferNone;
  std::map<cudaLimit, size_t> limits;
  cudaMemPool_t default_pool = nullptr;
  cudaMemPool_t chosen_pool = nullptr;
  /// The sizes that kernels were given as attributes, by their stubs. A side that is 0 is not set.
  std::map<const void*, Dim3> cluster_sizes;
  /// By the stream's id.
  std::map<uint64_t, std::map<cudaStreamAttrID, cudaStreamAttrValue>> stream_attributes;
};

class Context {
 public:
  /// Throws where CUDA cannot be used: in a stream's host function, and in a child that was forked
  /// after the first call.
  static Context& current();

  /// The stream that a handle stands for, the default ones included. Throws for a stale one.
  device::StreamPtr stream(cudaStream_t handle);
  /// The calling thread's device.
  device::Device& device();
  void choose_device(uint32_t number);
  device::Device& device(uint32_t number) { return system_.devices()[number]; }
  int device_count() { return static_cast<int>(system_.devices().size()); }
  memory::GlobalMemory& memory() { return system_.memory(); }
  device::Heap& heap() { return system_.heap(); }
  device::Scheduler& scheduler() { return system_.scheduler(); }

  /// From the heap, for the call named `origin`. Refuses that call if there is no room.
  uint64_t allocate(uint64_t bytes, memory::MemoryKind kind, std::string_view origin,
                    uint32_t on_device, uint32_t flags = 0);

  /// Waits for every device.
  void synchronize_all();
  /// For the program's end.
  void finish();

  /// Calls `use` with a device's preferences, which no other thread touches meanwhile.
  template <class Use>
  auto with_preferences(uint32_t number, const Use& use) {
    const std::lock_guard lock(preferences_mutex_);
    return use(preferences_[number]);
  }
  template <class Use>
  auto with_preferences(const Use& use) {
    return with_preferences(device().number(), use);
  }

  /// Of the calling thread's device.
  void reset();

  Handles<cudaStream_t, device::StreamPtr> streams;
  Handles<cudaEvent_t, Event> events;
  Handles<cudaArray_const_t, Array> arrays;
  Handles<uint64_t, TextureSource> texture_sources;
  Handles<cudaMemPool_t, std::shared_ptr<Pool>> pools;
  /// By address, what gives an allocation's bytes back to its pool when it goes.
  Handles<uint64_t, std::shared_ptr<void>> loans;
  Graphs graphs;

 private:
  Context(const RunSettings& settings, Recorder& recorder);

  exec::WorkerPool pool_;
  device::System system_;
  std::mutex preferences_mutex_;
  std::map<uint32_t, Preferences> preferences_;
};

/// A command that runs a function of the program's, in which CUDA cannot be used.
device::HostCall host_call(std::function<void(device::Breakdown)> function);

/// While it lives, the null stream is the calling thread's own and not the legacy one.
class PerThreadDefaultStream {
 public:
  PerThreadDefaultStream();
  ~PerThreadDefaultStream();
};

/// Whether this process was forked from one that had started CUDA.
bool is_forked();

/// Records a diagnostic, with or without a context.
void report(const Diagnostic& diagnostic);

/// For a program that cannot go on. Keeps its output so far, and runs none of its code.
[[noreturn]] void end_process(int status);

}  // namespace warpsim::runtime
