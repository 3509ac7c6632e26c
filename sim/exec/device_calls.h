// The calls that a kernel makes of CUDA's runtime, such as launching another. The engine only hands
// them on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "sim/events/observer.h"

namespace warpsim::exec {

/// One thread's call.
class DeviceCall {
 public:
  virtual events::WarpId warp() const = 0;
  virtual unsigned lane() const = 0;
  /// Empty for an argument that the call does not have.
  virtual std::span<const std::byte> argument_bytes(size_t index) const = 0;
  /// Its first 8 bytes at most.
  virtual uint64_t argument(size_t index) const = 0;
  /// Stores the low `bytes` of `value` at a generic address, as the thread itself would.
  virtual void store(uint64_t address, uint64_t value, uint32_t bytes) = 0;

 protected:
  ~DeviceCall() = default;
};

class DeviceRuntime {
 public:
  /// The function's result, or nothing if there is no such function. Called from many threads.
  virtual std::optional<uint64_t> call(std::string_view function, DeviceCall& call) = 0;

 protected:
  ~DeviceRuntime() = default;
};

}  // namespace warpsim::exec
