// A simulated GPU: its memory, its streams, and the running and recording of what they hold. Safe
// from many threads.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shared/gpu/gpu.h"
#include "shared/gpu/launch_check.h"
#include "shared/run/recorder.h"
#include "shared/run/settings.h"
#include "sim/device/heap.h"
#include "sim/device/module.h"
#include "sim/device/scheduler.h"
#include "sim/exec/worker_pool.h"
#include "sim/memory/global_memory.h"
#include "sim/observe/tracer.h"

namespace warpsim::device {

/// Whether the program asked to wait for a copy or a fill. What it gets also depends on the memory.
enum class Blocking : bool { No, Yes };

/// What a device does to the program that uses it.
struct HostHooks {
  /// What kernels printed, at the moment that a GPU hands it to the host.
  std::function<void(std::string_view output, std::string_view error_output)> print;
  /// Follows the diagnostic of a deadlock. A GPU would hang here for good.
  std::function<void()> on_deadlock;
  /// Follows a sampled launch, whose results no program can use.
  std::function<void()> on_sampled;
};

class Device {
 public:
  static constexpr uint32_t kDefaultStackBytes = 1024;

  /// `gpu`, `pool` and `recorder` outlive the device.
  Device(const gpu::Gpu& gpu, RunSettings settings, exec::WorkerPool& pool, Recorder& recorder,
         HostHooks hooks);

  const gpu::Gpu& gpu() const { return gpu_; }
  const memory::GlobalMemory& memory() const { return memory_; }
  Heap& heap() { return heap_; }
  Scheduler& scheduler() { return scheduler_; }
  uint32_t stack_bytes() const { return stack_bytes_; }
  void set_stack_bytes(uint32_t bytes) { stack_bytes_ = bytes; }

  /// Throws an Error.
  std::shared_ptr<Module> load(const binary::FatBinary& binary, const std::string& name);

  /// Queues the launch, or else reports and returns the limit that it passes. Throws an Error for
  /// what is not supported.
  std::optional<gpu::LaunchLimit> launch(const StreamPtr& stream,
                                         std::shared_ptr<const Kernel> kernel,
                                         const LaunchShape& shape, const void* const* arguments);
  void copy(const StreamPtr& stream, Copy copy, Blocking blocking);
  void fill(const StreamPtr& stream, const Fill& fill, Blocking blocking);

  /// Waiting and finding work done are how the host learns of a fault, and gets printf's output.
  void synchronize();
  void synchronize(const Stream& stream);
  void synchronize(const Ticket& ticket);
  bool is_done(const Stream& stream);
  bool is_done(const Ticket& ticket);
  /// The fault that the host has learned of.
  Breakdown fault() const;

  /// Waits, frees the program's memory, starts the modules anew and forgets the fault.
  void reset();
  /// For the program's end: lets queued work finish, unless it is stuck.
  void finish();

 private:
  Cost execute(const Command& command, Turn& turn);
  Cost run(const Marker& marker, Turn& turn);
  Cost run(const KernelLaunch& launch, Turn& turn);
  Cost run(const Copy& copy, Turn& turn);
  Cost run(const Fill& fill, Turn& turn);
  Cost run(const HostCall& call, Turn& turn);
  void conclude(const Kernel& kernel, exec::Outcome outcome);
  void stop_after_sample();
  void break_down(exec::Ending ending);
  void catch_up();
  void flush_output();

  const gpu::Gpu& gpu_;
  const RunSettings settings_;
  exec::WorkerPool& pool_;
  Recorder& recorder_;
  const HostHooks hooks_;
  memory::GlobalMemory memory_;
  Heap heap_;
  observe::TraceQuota trace_quota_;
  std::atomic<uint32_t> stack_bytes_ = kDefaultStackBytes;
  std::atomic<uint64_t> launches_ = 0;
  std::atomic<bool> finishing_ = false;
  /// Completed while there is no fault. The host's copy lags, so that the call which first returns
  /// the error does not depend on how fast the simulator is.
  std::atomic<exec::Ending> fault_ = exec::Ending::Completed;
  std::atomic<exec::Ending> known_fault_ = exec::Ending::Completed;

  std::mutex mutex_;
  std::vector<std::weak_ptr<Module>> modules_;
  std::string output_;
  std::string error_output_;

  /// Last, so that its threads stop before the rest goes.
  Scheduler scheduler_;
};

}  // namespace warpsim::device
