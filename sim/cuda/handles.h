// CUDA's handles, and the tables of the objects behind them.
#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <utility>

#include "sim/cuda/status.h"

namespace warpsim::cuda {

enum class StreamHandle : uintptr_t { Default, Legacy, PerThread };
enum class EventHandle : uintptr_t {};
enum class ArrayHandle : uintptr_t { None };
enum class PoolHandle : uintptr_t { None };
enum class GraphHandle : uintptr_t { None };
enum class NodeHandle : uintptr_t { None };
enum class InstanceHandle : uintptr_t {};
enum class LibraryHandle : uintptr_t {};
enum class LinkerHandle : uintptr_t {};
enum class PhysicalHandle : uint64_t {};

/// A handle is never used twice, so a stale one is an error and not a crash. Safe from many
/// threads.
template <class Handle, class Object>
class Handles {
 public:
  Handle add(Object object) {
    const std::lock_guard lock(mutex_);
    const auto handle = static_cast<Handle>(++last_);
    objects_.emplace(handle, std::move(object));
    return handle;
  }

  std::optional<Object> find(Handle handle) const {
    const std::lock_guard lock(mutex_);
    const auto found = objects_.find(handle);
    return found == objects_.end() ? std::nullopt : std::optional(found->second);
  }

  /// Refuses a stale handle.
  Object at(Handle handle, Status status = Status::InvalidHandle) const {
    std::optional<Object> found = find(handle);
    require(found.has_value(), status);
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
  /// CUDA gives the smallest numbers a meaning of their own.
  uintptr_t last_ = 0xfff;
};

}  // namespace warpsim::cuda
