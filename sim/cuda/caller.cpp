#include "sim/cuda/caller.h"

#include <array>
#include <utility>

namespace warpsim::cuda {
namespace {

thread_local const char* driver_function = nullptr;

/// A name stands before those that it starts with.
constexpr auto kCounterparts = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"cudaMallocManaged", "cuMemAllocManaged"},
    {"cudaMallocHost", "cuMemAllocHost"},
    {"cudaMallocPitch", "cuMemAllocPitch"},
    {"cudaMallocArray", "cuArrayCreate"},
    {"cudaMalloc", "cuMemAlloc"},
    {"cudaHostAlloc", "cuMemHostAlloc"},
    {"cudaFreeHost", "cuMemFreeHost"},
    {"cudaFree", "cuMemFree"},
    {"cudaMemcpy(to, from, bytes, kind)", "(to, from, bytes)"},
    {"cudaSetDevice", "cuCtxSetCurrent"},
});

}  // namespace

DriverCall::DriverCall(const char* function) : outer_(driver_function) {
  driver_function = outer_ != nullptr ? outer_ : function;
}

DriverCall::~DriverCall() { driver_function = outer_; }

bool is_driver_call() { return driver_function != nullptr; }

std::string_view call_name(std::string_view name) {
  if (!is_driver_call() || !name.starts_with("cuda")) {
    return name;
  }
  const std::string_view versioned = driver_function;
  return versioned.substr(0, versioned.find('_'));
}

std::string in_callers_words(std::string text) {
  for (const auto& [runtime, driver] : kCounterparts) {
    for (size_t at = text.find(runtime); is_driver_call() && at != std::string::npos;
         at = text.find(runtime, at)) {
      text.replace(at, runtime.size(), driver);
    }
  }
  return text;
}

}  // namespace warpsim::cuda
