// Kernel launches, by <<< >>> and by call.
#include <fmt/core.h>

#include <array>
#include <span>

#include "sim/runtime/call.h"
#include "sim/runtime/mistakes.h"
#include "sim/runtime/nodes.h"

using namespace warpsim;
using namespace warpsim::runtime;

namespace {

struct Configuration {
  dim3 grid;
  dim3 block;
  size_t shared_bytes = 0;
  cudaStream_t stream = nullptr;
};

/// Launches nest only where a kernel's argument launches another. It is a ring, since an argument
/// that throws leaves its configuration behind.
thread_local std::array<Configuration, 16> configurations;
thread_local size_t configurations_pushed = 0;

cudaError_t launch(const LaunchCall& call, cudaStream_t stream) {
  return call_device([&](Context& context) {
    const uint32_t owner = context.stream(stream)->device();
    if (owner != context.device().number()) {
      refuse_with_note(
          "A launch",
          fmt::format("its stream belongs to GPU {}, and GPU {} is current", owner,
                      context.device().number()),
          "Call cudaSetDevice before creating a stream, and again before launching into it.",
          cudaErrorInvalidResourceHandle);
    }
    enqueue(context, stream, kernel_node(context, call));
  });
}

}  // namespace

cudaError_t cudaLaunchKernel(const void* stub, dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes, cudaStream_t stream) {
  return launch({stub, grid, block, arguments, shared_bytes}, stream);
}

cudaError_t cudaLaunchCooperativeKernel(const void* stub, dim3 grid, dim3 block, void** arguments,
                                        size_t shared_bytes, cudaStream_t stream) {
  return launch({stub, grid, block, arguments, shared_bytes, std::nullopt, true}, stream);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* stub,
                                void** arguments) {
  return call([&](Context&) {
    const LaunchCall described = launch_call_of(out(config), stub, arguments);
    return launch(described, config->stream);
  });
}

// NOLINTBEGIN(bugprone-reserved-identifier)

WARPSIM_EXPORT unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                                    cudaStream_t stream) {
  configurations[configurations_pushed++ % configurations.size()] = {grid, block, shared_bytes,
                                                                     stream};
  return 0;
}

WARPSIM_EXPORT cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes,
                                                      void* stream) {
  if (configurations_pushed == 0) {
    return last_error() = cudaErrorMissingConfiguration;
  }
  const Configuration& popped = configurations[--configurations_pushed % configurations.size()];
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
