// Contexts: each GPU's primary one, those that a program creates, and each thread's stack of them.
// A context owns what is made while it is current. All those of a GPU share its limits, its default
// stream and its sticky error.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>

#include "shared/records/settings.h"

namespace warpsim::cuda {

/// Its address is its handle, and stays valid after its end.
struct Context {
  Context(uint64_t number, uint32_t gpu, bool primary)
      : id(number), device(gpu), is_primary(primary) {}

  const uint64_t id;
  const uint32_t device;
  const bool is_primary;
  std::atomic<bool> is_active = false;
  std::atomic<unsigned> flags = 0;
  /// Beyond the one of its creation.
  std::atomic<int> attachments = 0;
};

/// What goes when a context ends.
struct Ownership {
  uint32_t device;
  /// Null where no other context is left on the GPU, so that all on it goes.
  const Context* context;

  bool covers(uint32_t on_device, const void* owner) const {
    return on_device == device && (context == nullptr || owner == context);
  }
};

/// The calling thread's, or null.
Context* current_context();
/// The GPU of the last context that was current on this thread.
uint32_t current_device();
/// Refuses where there is none, or where it has ended.
Context& require_context();

class Contexts {
 public:
  /// `release` frees what a context that ends has owned.
  Contexts(uint32_t devices, std::function<void(const Ownership&)> release);

  /// Null if the handle was never given out.
  Context* find(const void* handle);
  /// Refuses such a handle.
  Context& at(const void* handle);
  Context& primary(uint32_t device) const { return *primaries_[device].context; }

  /// Pushes it too.
  Context& create(uint32_t device, unsigned flags);
  void destroy(Context& context);

  Context& retain_primary(uint32_t device);
  /// The last release ends it.
  void release_primary(uint32_t device);
  /// It keeps its references, and starts again with the next.
  void reset_primary(uint32_t device);

  static void push(Context& context);
  static Context& pop();
  /// Replaces the top of the stack. Null pops that, if there is one.
  static void set_current(Context* context);
  /// Refuses flags that no context can have.
  static void set_flags(Context& context, unsigned flags);

  /// The runtime works in the current context. Without one it takes the primary one of the thread's
  /// GPU, on which it keeps one reference.
  void bind_for_runtime() {
    if (const Context* context = current_context(); context == nullptr || !context->is_active) {
      require_for_runtime();
    }
  }
  void choose_for_runtime(uint32_t device);

 private:
  struct Primary {
    /// Held while any context of the GPU starts or ends, since the last to end clears the GPU.
    std::mutex lifetimes;
    Context* context = nullptr;
    uint64_t references = 0;
    bool is_held_by_runtime = false;
  };

  Context& add(uint32_t device, bool is_primary);
  void require_for_runtime();
  void end(Context& context);

  const std::function<void(const Ownership&)> release_;
  std::mutex mutex_;
  std::deque<Context> contexts_;
  std::array<Primary, RunSettings::kMostGpus> primaries_;
};

}  // namespace warpsim::cuda
