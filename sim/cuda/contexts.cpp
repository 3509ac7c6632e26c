#include "sim/cuda/contexts.h"

#include <algorithm>
#include <bit>
#include <memory>
#include <utility>

#include "sim/cuda/status.h"

namespace warpsim::cuda {
namespace {

constexpr unsigned kKnownFlags = 0xff;
constexpr unsigned kSchedulingFlags = 0x7;

/// A context below the top of a thread's stack.
struct Covered {
  Context* context;
  Covered* below;
};

// Plain pointers: an object would be destroyed before the program's static ones.
thread_local Context* top = nullptr;
thread_local Covered* covered = nullptr;
thread_local uint32_t device_of_thread = 0;

void put_on_top(Context* context) {
  top = context;
  device_of_thread = context != nullptr ? context->device : device_of_thread;
}

void require_valid(unsigned flags) {
  require_flags(flags, kKnownFlags);
  require(std::popcount(flags & kSchedulingFlags) <= 1);
}

}  // namespace

Context* current_context() { return top; }

uint32_t current_device() { return device_of_thread; }

Context& require_context() {
  require(top != nullptr, Status::InvalidContext);
  require(top->is_active, Status::ContextIsDestroyed);
  return *top;
}

Contexts::Contexts(uint32_t devices, std::function<void(const Ownership&)> release)
    : release_(std::move(release)) {
  for (uint32_t device = 0; device < devices; ++device) {
    primaries_[device].context = &add(device, true);
  }
}

Context& Contexts::add(uint32_t device, bool is_primary) {
  const std::lock_guard lock(mutex_);
  return contexts_.emplace_back(contexts_.size() + 1, device, is_primary);
}

Context* Contexts::find(const void* handle) {
  const std::lock_guard lock(mutex_);
  const auto found =
      std::ranges::find(contexts_, handle, [](const Context& one) -> const void* { return &one; });
  return found == contexts_.end() ? nullptr : &*found;
}

Context& Contexts::at(const void* handle) {
  Context* const context = find(handle);
  if (context == nullptr) {
    throw Refusal{Status::InvalidContext};
  }
  return *context;
}

Context& Contexts::create(uint32_t device, unsigned flags) {
  require_valid(flags);
  const std::lock_guard lock(primaries_[device].lifetimes);
  Context& context = add(device, false);
  context.flags = flags;
  context.is_active = true;
  push(context);
  return context;
}

void Contexts::end(Context& context) {
  std::unique_lock lock(mutex_);
  context.is_active = false;
  const bool has_company = std::ranges::any_of(contexts_, [&](const Context& other) {
    return other.device == context.device && other.is_active;
  });
  lock.unlock();
  release_({context.device, has_company ? &context : nullptr});
}

void Contexts::destroy(Context& context) {
  require(!context.is_primary && context.is_active, Status::InvalidContext);
  const std::lock_guard lock(primaries_[context.device].lifetimes);
  end(context);
  if (top == &context) {
    pop();
  }
}

Context& Contexts::retain_primary(uint32_t device) {
  const std::lock_guard lock(primaries_[device].lifetimes);
  ++primaries_[device].references;
  primary(device).is_active = true;
  return primary(device);
}

void Contexts::release_primary(uint32_t device) {
  const std::lock_guard lock(primaries_[device].lifetimes);
  require(primaries_[device].references > 0, Status::InvalidContext);
  if (--primaries_[device].references == 0) {
    end(primary(device));
  }
}

void Contexts::reset_primary(uint32_t device) {
  const std::lock_guard lock(primaries_[device].lifetimes);
  end(primary(device));
  primary(device).flags = 0;
}

void Contexts::push(Context& context) {
  covered = top != nullptr ? new Covered{top, covered} : nullptr;
  put_on_top(&context);
}

Context& Contexts::pop() {
  require(top != nullptr, Status::InvalidContext);
  Context& popped = *top;
  const std::unique_ptr<Covered> next(covered);
  covered = next ? next->below : nullptr;
  put_on_top(next ? next->context : nullptr);
  return popped;
}

void Contexts::set_current(Context* context) {
  if (context != nullptr) {
    put_on_top(context);
  } else if (top != nullptr) {
    pop();
  }
}

void Contexts::set_flags(Context& context, unsigned flags) {
  require_valid(flags);
  context.flags = flags;
}

void Contexts::require_for_runtime() {
  require(top == nullptr || top->is_primary, Status::ContextIsDestroyed);
  choose_for_runtime(device_of_thread);
}

void Contexts::choose_for_runtime(uint32_t device) {
  Primary& chosen = primaries_[device];
  const std::lock_guard lock(chosen.lifetimes);
  if (!std::exchange(chosen.is_held_by_runtime, true)) {
    ++chosen.references;
  }
  chosen.context->is_active = true;
  put_on_top(chosen.context);
}

}  // namespace warpsim::cuda
