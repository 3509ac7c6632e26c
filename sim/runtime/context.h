// The runtime's state in this process. It is made by the first call that needs it and never
// destroyed, so that calls from static destructors still find it.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <map>
#include <mutex>

#include "shared/diagnostic.h"
#include "shared/run/recorder.h"
#include "sim/device/device.h"
#include "sim/runtime/declarations.h"
#include "sim/runtime/handles.h"

namespace warpsim::runtime {

struct Event {
  bool timed = true;
  /// Null until the event is recorded.
  device::Ticket ticket;
};

/// What a program can set and read back, and what changes no result here.
struct Preferences {
  unsigned device_flags = 0;
  cudaFuncCache cache_config = cudaFuncCachePreferNone;
  std::map<cudaLimit, size_t> limits;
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
  /// Queues a function of the program's.
  void call_back(cudaStream_t handle, std::function<void(device::Breakdown)> function);

  /// Calls `use` with the preferences, which no other thread touches meanwhile.
  template <class Use>
  auto with_preferences(const Use& use) {
    const std::lock_guard lock(preferences_mutex_);
    return use(preferences_);
  }

  void reset();

 private:
  Context(const RunSettings& settings, Recorder& recorder);

  exec::WorkerPool pool_;
  std::mutex preferences_mutex_;
  Preferences preferences_;

 public:
  device::Device device;
  Handles<cudaStream_t, device::StreamPtr> streams;
  Handles<cudaEvent_t, Event> events;
};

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
