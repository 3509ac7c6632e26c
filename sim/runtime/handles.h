// The objects behind one kind of CUDA's handles. A handle is never used twice, so a stale one is an
// error and not a crash. Safe from many threads.
#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <utility>

#include "sim/runtime/refusal.h"

namespace warpsim::runtime {

template <class Handle, class Object>
class Handles {
 public:
  Handle add(Object object) {
    const std::lock_guard lock(mutex_);
    const auto handle = reinterpret_cast<Handle>(++last_);
    objects_.emplace(handle, std::move(object));
    return handle;
  }

  std::optional<Object> find(Handle handle) const {
    const std::lock_guard lock(mutex_);
    const auto found = objects_.find(handle);
    return found == objects_.end() ? std::nullopt : std::optional(found->second);
  }

  /// Refuses a stale handle.
  Object at(Handle handle, cudaError_t error = cudaErrorInvalidResourceHandle) const {
    std::optional<Object> found = find(handle);
    require(found.has_value(), error);
    return *std::move(found);
  }

  /// Under a handle of the caller's choice.
  void put(Handle handle, Object object) {
    const std::lock_guard lock(mutex_);
    std::swap(objects_[handle], object);
  }

  /// False if there is no such object.
  bool remove(Handle handle) {
    std::unique_lock lock(mutex_);
    const auto removed = objects_.extract(handle);
    lock.unlock();
    return !removed.empty();
  }

  template <class Condition>
  void remove_if(Condition condition) {
    const std::lock_guard lock(mutex_);
    std::erase_if(objects_, [&](const auto& entry) { return condition(entry.second); });
  }

 private:
  mutable std::mutex mutex_;
  std::unordered_map<Handle, Object> objects_;
  /// CUDA gives the smallest numbers a meaning of their own, as in cudaStreamPerThread.
  uintptr_t last_ = 0xfff;
};

}  // namespace warpsim::runtime
