// One call of NVRTC or nvJitLink that warpsim has a part in. It gives their cubins the PTX that
// they were made from, with line information.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "shared/support/guarded.h"
#include "tools/capture/hook.h"
#include "tools/capture/sources.h"

namespace warpsim::capture {

inline constexpr int kSuccess = 0;

class Call {
 public:
  Call(const Binding& binding, const uintptr_t* arguments)
      : binding_(binding), arguments_(arguments) {}

  std::string_view function() const { return binding_.function; }
  template <class T>
  T argument(int index) const {
    return (T)arguments_[index];  // NOLINT(google-readability-casting): a pointer or a number.
  }

  /// Makes the call as the program made it, unless it has been made.
  int pass_on() const;
  /// Makes it with these arguments instead.
  template <class... Arguments>
  int pass_on_with(Arguments... arguments) const {
    return status_.emplace(call(function(), arguments...));
  }
  /// Calls any function of the same library.
  template <class... Arguments>
  int call(std::string_view name, Arguments... arguments) const {
    return reinterpret_cast<int (*)(Arguments...)>(find(name))(arguments...);
  }
  /// What the library gives by the function `name` and its companion for the size. Empty if
  /// nothing.
  std::string product(const std::string& name, void* handle) const;
  /// Answers a call of either of such a pair with `bytes`, unless there are none.
  int answer_with(const std::string& bytes) const;

 private:
  void* find(std::string_view name) const;

  const Binding& binding_;
  const uintptr_t* arguments_;
  mutable std::optional<int> status_;
};

/// What is known of each of a library's handles. It outlives static destruction.
template <class Object>
class ByHandle {
 public:
  /// An empty one for a handle that is new.
  static std::shared_ptr<Object> at(const void* handle) {
    const std::lock_guard lock(table().mutex_);
    std::shared_ptr<Object>& object = table().objects_[handle];
    return object = object ? object : std::make_shared<Object>();
  }

  static void forget(const void* handle) {
    const std::lock_guard lock(table().mutex_);
    table().objects_.erase(handle);
  }

 private:
  static ByHandle& table() {
    static auto* const one = new ByHandle;
    return *one;
  }

  std::mutex mutex_;
  std::map<const void*, std::shared_ptr<Object>> objects_;
};

/// What NVRTC made code for link-time optimization of, by that code's digest.
Guarded<std::map<std::string, Sources>>& compiled_sources();

int answer_nvrtc(const Call& call);
int answer_nvjitlink(const Call& call);

}  // namespace warpsim::capture
