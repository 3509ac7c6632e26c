// What the calls of warpsim's cuBLAS, cuRAND and cuFFT have in common: their way to the runtime's
// library, and that no exception leaves them.
#pragma once

#include <cstdint>
#include <string_view>

#include "sim/api/library_host.h"
#include "sim/libraries/refusal.h"

namespace warpsim::api {

using libraries::Reason;
using libraries::refuse_unsupported;
using libraries::require;

/// A function of the runtime's library. That is opened and not linked, so that a program can be
/// linked with this library and NVIDIA's runtime.
void* runtime_function(const char* name);

/// Records it, at the line of the program's call.
void report(Diagnostic diagnostic);

/// As freeing its memory makes a GPU's library do, when a handle is destroyed.
void wait_for_device(const char* function);
bool is_device_memory(uint64_t address);

/// These two refuse what the runtime does.
void start_device();
void submit(CUstream_st* stream, device::LibraryCall call, bool waits = false);

/// Records why the exception that is being handled ended the call.
Reason reason_of_exception(std::string_view function) noexcept;
void report_unsupported(const char* function) noexcept;

/// Every library's status for success is 0.
template <class Status, class Body>
Status attempt(Status (*status_of)(Reason), const Body& body, std::string_view function) noexcept {
  try {
    body();
    return Status{};
  } catch (...) {
    return status_of(reason_of_exception(function));
  }
}

/// Where a call is to put its result. Refuses null.
template <class T>
T& place_for(T* pointer, Reason reason = Reason::InvalidValue) {
  require(pointer != nullptr, reason);
  return *pointer;
}

/// By its libraryPropertyType.
inline int version_part(int property, int major, int minor, int patch) {
  require(property >= 0 && property <= 2);
  return property == 0 ? major : property == 1 ? minor : patch;
}

}  // namespace warpsim::api
