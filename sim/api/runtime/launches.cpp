// Kernel launches, by <<< >>> and by call.
#include <array>
#include <utility>

#include "sim/api/runtime/conversions.h"
#include "sim/cuda/call_site.h"

using namespace warpsim;
using namespace warpsim::api;

namespace {

struct Configuration {
  dim3 grid;
  dim3 block;
  size_t shared_bytes = 0;
  cudaStream_t stream = nullptr;
  /// In the line with the <<< >>>.
  const void* return_address = nullptr;
};

/// Launches nest only where a kernel's argument launches another. It is a ring, since an argument
/// that throws leaves its configuration behind.
thread_local std::array<Configuration, 16> configurations;
thread_local size_t configurations_pushed = 0;
thread_local const void* launching_from = nullptr;

}  // namespace

cudaError_t cudaLaunchKernel(const void* stub, dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes, cudaStream_t stream) {
  const cuda::CallSiteHint hint(std::exchange(launching_from, nullptr));
  return call_device([&](State& state) {
    state.streams.launch(own(stream), launch_of(state, stub, grid, block, shared_bytes), arguments);
  });
}

cudaError_t cudaLaunchCooperativeKernel(const void* stub, dim3 grid, dim3 block, void** arguments,
                                        size_t shared_bytes, cudaStream_t stream) {
  cudaLaunchAttribute cooperative{cudaLaunchAttributeCooperative};
  cooperative.val.cooperative = 1;
  const cudaLaunchConfig_t config{grid, block, shared_bytes, stream, &cooperative, 1};
  return cudaLaunchKernelExC(&config, stub, arguments);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* stub,
                                void** arguments) {
  return call_device([&](State& state) {
    const cudaLaunchConfig_t& given = out(config);
    state.streams.launch(own(given.stream), launch_of(state, stub, given), arguments);
  });
}

// NOLINTBEGIN(bugprone-reserved-identifier)

WARPSIM_EXPORT unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                                    cudaStream_t stream) {
  configurations[configurations_pushed++ % configurations.size()] = {
      grid, block, shared_bytes, stream, __builtin_return_address(0)};
  return 0;
}

WARPSIM_EXPORT cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes,
                                                      void* stream) {
  if (configurations_pushed == 0) {
    return last_error() = cudaErrorMissingConfiguration;
  }
  const Configuration& popped = configurations[--configurations_pushed % configurations.size()];
  launching_from = popped.return_address;
  *grid = popped.grid;
  *block = popped.block;
  *shared_bytes = popped.shared_bytes;
  *static_cast<cudaStream_t*>(stream) = popped.stream;
  return cudaSuccess;
}

// A kernel's handle is the address of its stub, so every call takes either.
WARPSIM_EXPORT cudaError_t __cudaGetKernel(const void** handle, const void* stub) {
  *handle = stub;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* handle, dim3 grid, dim3 block, void** arguments,
                               size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(handle, grid, block, arguments, shared_bytes, stream);
}

// NOLINTEND(bugprone-reserved-identifier)
