// A launch as both APIs describe it: any kernel's handle, a shape, attributes and arguments.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "sim/api/call.h"

namespace warpsim::api {

/// Of the calling thread's device.
inline cuda::KernelPtr kernel_of(State& state, const void* handle) {
  return state.libraries.kernel(state.devices.current(), handle);
}

inline cuda::LaunchParams launch_of(State& state, const void* handle, LaunchShape shape) {
  return {kernel_of(state, handle), handle, shape};
}

/// `Given` is either API's attribute of a launch.
template <class Given>
cuda::LaunchParams with_attributes(State& state, cuda::LaunchParams launch, const Given* attributes,
                                   size_t count) {
  require(attributes != nullptr || count == 0);
  for (const Given& attribute : std::span(attributes, count)) {
    const auto& [id, padding, value] = attribute;
    launch.attributes.set(cuda::Attributes::Owner::Launch, id, cuda::AttributeValue::of(value),
                          state.devices.gpu());
  }
  return launch;
}

/// A pointer to each argument of a launch, however the program gave them.
class Arguments {
 public:
  /// `extra` is a list that names one buffer with all of them. At most one of the two is given.
  Arguments(const device::Kernel& kernel, void** pointers, void** extra);
  /// They are laid out as the kernel takes them.
  Arguments(const device::Kernel& kernel, std::span<const std::byte> buffer) {
    unpack(kernel, buffer);
  }
  Arguments(const Arguments&) = delete;
  Arguments& operator=(const Arguments&) = delete;

  void** pointers() const { return pointers_; }

 private:
  void unpack(const device::Kernel& kernel, std::span<const std::byte> buffer);

  void** pointers_ = nullptr;
  std::vector<std::byte> buffer_;
  std::vector<void*> into_buffer_;
};

}  // namespace warpsim::api
