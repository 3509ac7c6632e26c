// A kernel's attributes, and the occupancy calls.
#include "sim/api/runtime/conversions.h"

using namespace warpsim;
using namespace warpsim::api;

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* stub) {
  return call_device([&](State& state) {
    using enum cuda::KernelAttribute;
    cudaFuncAttributes& result = out(attributes);
    const cuda::KernelPtr kernel = kernel_of(state, stub);
    const auto get = [&](cuda::KernelAttribute attribute) {
      return cuda::attribute_of(*kernel, attribute);
    };
    result = {};
    result.sharedSizeBytes = get(StaticSharedBytes);
    result.constSizeBytes = get(ConstantBytes);
    result.localSizeBytes = get(LocalBytes);
    result.maxThreadsPerBlock = get(MaxThreadsPerBlock);
    result.numRegs = get(Registers);
    result.ptxVersion = get(PtxVersion);
    result.binaryVersion = get(BinaryVersion);
    result.maxDynamicSharedSizeBytes = get(MaxDynamicSharedBytes);
    result.preferredShmemCarveout = get(CarveOut);
    result.clusterDimMustBeSet = get(NeedsClusterSize);
    result.requiredClusterWidth = get(ClusterWidth);
    result.requiredClusterHeight = get(ClusterHeight);
    result.requiredClusterDepth = get(ClusterDepth);
    result.clusterSchedulingPolicyPreference = get(ClusterSchedulingPolicy);
    result.nonPortableClusterSizeAllowed = get(NonPortableClusters);
  });
}

cudaError_t cudaFuncSetAttribute(const void* stub, cudaFuncAttribute attribute, int value) {
  return call_device(
      [&](State& state) { cuda::set_attribute(*kernel_of(state, stub), attribute, value); });
}

cudaError_t cudaFuncSetCacheConfig(const void* stub, cudaFuncCache config) {
  return call_device([&](State& state) {
    cuda::set_cache_config(*kernel_of(state, stub),
                           cuda::checked(config, cuda::CacheConfig::PreferEqual));
  });
}

// Banks have been four bytes wide since Maxwell, whatever a program asks for.
cudaError_t cudaFuncSetSharedMemConfig(const void* stub, cudaSharedMemConfig config) {
  return call_device([&](State& state) {
    kernel_of(state, stub);
    require(config <= cudaSharedMemBankSizeEightByte);
  });
}

#if CUDART_VERSION >= 12010
cudaError_t cudaGetKernel(cudaKernel_t* handle, const void* stub) {
  return call([&](State&) {
    require(cuda::Libraries::instance().has_kernel(stub), cudaErrorInvalidDeviceFunction);
    out(handle) = static_cast<cudaKernel_t>(const_cast<void*>(stub));
  });
}
#endif

#if CUDART_VERSION >= 12030
cudaError_t cudaFuncGetName(const char** name, const void* stub) {
  return call_device(
      [&](State& state) { out(name) = kernel_of(state, stub)->mangled_name().c_str(); });
}
#endif

#if CUDART_VERSION >= 12040
cudaError_t cudaFuncGetParamInfo(const void* stub, size_t index, size_t* offset, size_t* bytes) {
  return call_device([&](State& state) {
    const auto kernel = kernel_of(state, stub);
    const std::vector<ptx::Variable>& parameters = kernel->declaration().parameters;
    require(index < parameters.size());
    out(offset) = parameters[index].offset;
    if (bytes != nullptr) {
      *bytes = parameters[index].bytes;
    }
  });
}
#endif

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* stub,
                                                                   int threads, size_t shared_bytes,
                                                                   unsigned flags) {
  return call_device([&](State& state) {
    require_flags(flags, cudaOccupancyDisableCachingOverride);
    out(blocks) = cuda::blocks_per_sm(state.devices, kernel_of(state, stub), threads, shared_bytes);
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* stub,
                                                          int threads, size_t shared_bytes) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, stub, threads, shared_bytes,
                                                                cudaOccupancyDefault);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* shared_bytes, const void* stub,
                                                      int blocks, int threads) {
  return call_device([&](State& state) {
    out(shared_bytes) =
        cuda::shared_bytes_for(state.devices, kernel_of(state, stub), blocks, threads);
  });
}

cudaError_t cudaOccupancyMaxActiveClusters(int* clusters, const void* stub,
                                           const cudaLaunchConfig_t* config) {
  return call_device([&](State& state) {
    out(clusters) = cuda::resident_clusters(state.devices, launch_of(state, stub, out(config)));
  });
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int* size, const void* stub,
                                                 const cudaLaunchConfig_t* config) {
  return call_device([&](State& state) {
    out(size) = cuda::largest_cluster(state.devices, launch_of(state, stub, out(config)));
  });
}
