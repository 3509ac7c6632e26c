// The objects behind one kind of CUDA's handles. A handle is never used twice, so a stale one is an
// error and not a crash. Safe from many threads.
#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <utility>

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

  /// These two are false if there is no such object.
  bool replace(Handle handle, Object object) {
    const std::lock_guard lock(mutex_);
    const auto found = objects_.find(handle);
    if (found != objects_.end()) {
      found->second = std::move(object);
    }
    return found != objects_.end();
  }

  bool remove(Handle handle) {
    const std::lock_guard lock(mutex_);
    return objects_.erase(handle) != 0;
  }

  void clear() {
    const std::lock_guard lock(mutex_);
    objects_.clear();
  }

 private:
  mutable std::mutex mutex_;
  std::unordered_map<Handle, Object> objects_;
  /// CUDA gives the smallest numbers a meaning of their own, as in cudaStreamPerThread.
  uintptr_t last_ = 0xfff;
};

}  // namespace warpsim::runtime
