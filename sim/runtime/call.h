// What every call of the runtime has in common: no exception leaves it, and an error becomes the
// calling thread's last one.
#pragma once

#include <cstdint>
#include <string_view>
#include <type_traits>

#include "sim/runtime/context.h"
#include "sim/runtime/declarations.h"

namespace warpsim::runtime {

inline void require_device(Context& context, int device) {
  require(device >= 0 && device < context.device_count(), cudaErrorInvalidDevice);
}

inline uint64_t address_of(const void* pointer) { return reinterpret_cast<uint64_t>(pointer); }

/// `what` is a call or a feature.
[[noreturn]] void refuse_unsupported(std::string_view what);

cudaError_t error_of(device::Breakdown fault);
cudaError_t& last_error();
/// Translates the exception that is being handled in `function`.
cudaError_t fail_call(const char* function = "") noexcept;

/// Runs `body` with the context. It returns nothing, or else a status that is no error.
template <class Body>
cudaError_t call(const Body& body, const char* function = __builtin_FUNCTION()) noexcept {
  try {
    if constexpr (std::is_void_v<decltype(body(Context::current()))>) {
      body(Context::current());
      return cudaSuccess;
    } else {
      return body(Context::current());
    }
  } catch (...) {
    return fail_call(function);
  }
}

void require_no_fault(Context& context);

/// The same for a call that uses the device. Those keep failing once a kernel has faulted.
template <class Body>
cudaError_t call_device(const Body& body, const char* function = __builtin_FUNCTION()) noexcept {
  return call(
      [&](Context& context) {
        require_no_fault(context);
        cudaError_t status = cudaSuccess;
        if constexpr (std::is_void_v<decltype(body(context))>) {
          body(context);
        } else {
          status = body(context);
        }
        require_no_fault(context);
        return status;
      },
      function);
}

}  // namespace warpsim::runtime
