// Kernel launches, by <<< >>> and by call.
#include <array>
#include <span>

#include "sim/runtime/call.h"
#include "sim/runtime/registry.h"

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

cudaError_t error_for(gpu::LaunchLimit limit) {
  switch (limit) {
    case gpu::LaunchLimit::Registers:
      return cudaErrorLaunchOutOfResources;
    case gpu::LaunchLimit::LaunchBounds:
    case gpu::LaunchLimit::SharedMemory:
      return cudaErrorInvalidValue;
    default:
      return CUDART_VERSION >= 13000 ? cudaErrorInvalidValue : cudaErrorInvalidConfiguration;
  }
}

void launch(Context& context, const void* stub, const Configuration& configuration,
            void** arguments) {
  const auto& [grid, block, shared_bytes, stream] = configuration;
  auto kernel = Registry::instance().kernel(context.device, stub);
  require(arguments != nullptr || kernel->declaration().parameters.empty());
  const LaunchShape shape{{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared_bytes};
  if (const auto limit =
          context.device.launch(context.stream(stream), std::move(kernel), shape, arguments)) {
    throw Refusal{error_for(*limit)};
  }
}

/// Most attributes are hints, or allow an overlap that a GPU need not make use of.
void check_attribute(const cudaLaunchAttribute& attribute) {
  constexpr int kLaunchCompletionEvent = 12;  // CUDA has a name for it from 12.3 on.
  const cudaLaunchAttributeValue& value = attribute.val;
  if (attribute.id == cudaLaunchAttributeCooperative && value.cooperative != 0) {
    refuse_unsupported("cooperative launches (cudaLaunchAttributeCooperative)");
  }
  if (attribute.id == cudaLaunchAttributeClusterDimension &&
      Dim3{value.clusterDim.x, value.clusterDim.y, value.clusterDim.z}.volume() > 1) {
    refuse_unsupported("thread block clusters (cudaLaunchAttributeClusterDimension)");
  }
  if (attribute.id == cudaLaunchAttributeProgrammaticEvent ||
      static_cast<int>(attribute.id) == kLaunchCompletionEvent) {
    refuse_unsupported("events as launch attributes");
  }
}

}  // namespace

cudaError_t cudaLaunchKernel(const void* stub, dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes, cudaStream_t stream) {
  return call_device([&](Context& context) {
    launch(context, stub, {grid, block, shared_bytes, stream}, arguments);
  });
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* stub,
                                void** arguments) {
  return call_device([&](Context& context) {
    require(config != nullptr && (config->attrs != nullptr || config->numAttrs == 0));
    for (const cudaLaunchAttribute& attribute : std::span(config->attrs, config->numAttrs)) {
      check_attribute(attribute);
    }
    launch(context, stub,
           {config->gridDim, config->blockDim, config->dynamicSmemBytes, config->stream},
           arguments);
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
