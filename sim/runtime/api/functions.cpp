// A kernel's attributes, and the occupancy calls.
#include <algorithm>

#include "shared/gpu/clusters.h"
#include "sim/runtime/call.h"
#include "sim/runtime/plans.h"
#include "sim/runtime/registry.h"

using namespace warpsim;
using namespace warpsim::runtime;

namespace {

std::shared_ptr<device::Kernel> kernel_of(Context& context, const void* stub) {
  return Registry::instance().kernel(context.device(), stub);
}

constexpr Dim3 kNoCluster{0, 0, 0};

/// From its declaration, or else from its attributes.
std::optional<Dim3> required_cluster_of(Context& context, const void* stub) {
  const std::optional<Dim3> declared = kernel_of(context, stub)->declaration().required_cluster;
  return declared ? declared : cluster_attribute_of(context, stub);
}

void set_cluster_side(Context& context, const void* stub, uint32_t Dim3::*side, int value) {
  require(!kernel_of(context, stub)->declaration().required_cluster, cudaErrorNotPermitted);
  require(value >= 0);
  context.with_preferences([&](Preferences& preferences) {
    Dim3& size = preferences.cluster_sizes.try_emplace(stub, kNoCluster).first->second;
    size.*side = value;
    if (size == kNoCluster) {
      preferences.cluster_sizes.erase(stub);
    }
  });
}

int carve_out_percent_for(cudaFuncCache config) {
  switch (config) {
    case cudaFuncCachePreferNone:
      return cudaSharedmemCarveoutDefault;
    case cudaFuncCachePreferShared:
      return cudaSharedmemCarveoutMaxShared;
    case cudaFuncCachePreferL1:
      return cudaSharedmemCarveoutMaxL1;
    case cudaFuncCachePreferEqual:
      return cudaSharedmemCarveoutMaxShared / 2;
  }
  throw Refusal{cudaErrorInvalidValue};
}

}  // namespace

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* stub) {
  return call_device([&](Context& context) {
    cudaFuncAttributes& result = out(attributes);
    const auto kernel = kernel_of(context, stub);
    const gpu::Architecture& architecture = kernel->architecture();
    const binary::KernelResources& resources = kernel->resources();
    result = {};
    result.sharedSizeBytes = resources.static_shared_bytes;
    result.constSizeBytes = resources.constant_bytes;
    result.localSizeBytes = resources.local_bytes;
    result.maxThreadsPerBlock = gpu::max_threads_per_block(architecture, kernel->demand());
    result.numRegs = resources.registers_per_thread;
    result.ptxVersion = kernel->ptx_architecture();
    result.binaryVersion = architecture.number();
    result.maxDynamicSharedSizeBytes =
        gpu::max_dynamic_shared_bytes(architecture, kernel->demand());
    result.preferredShmemCarveout = kernel->carve_out_percent();
    const Dim3 cluster = required_cluster_of(context, stub).value_or(kNoCluster);
    result.clusterDimMustBeSet = kernel->declaration().explicit_cluster ? 1 : 0;
    result.requiredClusterWidth = cluster.x;
    result.requiredClusterHeight = cluster.y;
    result.requiredClusterDepth = cluster.z;
    result.nonPortableClusterSizeAllowed = kernel->allows_large_clusters() ? 1 : 0;
  });
}

cudaError_t cudaFuncSetAttribute(const void* stub, cudaFuncAttribute attribute, int value) {
  return call_device([&](Context& context) {
    const auto kernel = kernel_of(context, stub);
    if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
      require(kernel->set_max_dynamic_shared_bytes(value));
    } else if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
      require(kernel->set_carve_out_percent(value));
    } else if (attribute == cudaFuncAttributeNonPortableClusterSizeAllowed) {
      kernel->allow_large_clusters(value != 0);
    } else if (attribute == cudaFuncAttributeRequiredClusterWidth) {
      set_cluster_side(context, stub, &Dim3::x, value);
    } else if (attribute == cudaFuncAttributeRequiredClusterHeight) {
      set_cluster_side(context, stub, &Dim3::y, value);
    } else if (attribute == cudaFuncAttributeRequiredClusterDepth) {
      set_cluster_side(context, stub, &Dim3::z, value);
    } else {
      require(attribute == cudaFuncAttributeClusterSchedulingPolicyPreference);
    }
  });
}

cudaError_t cudaFuncSetCacheConfig(const void* stub, cudaFuncCache config) {
  return call_device([&](Context& context) {
    require(kernel_of(context, stub)->set_carve_out_percent(carve_out_percent_for(config)));
  });
}

// Banks have been four bytes wide since Maxwell, whatever a program asks for.
cudaError_t cudaFuncSetSharedMemConfig(const void* stub, cudaSharedMemConfig config) {
  return call_device([&](Context& context) {
    kernel_of(context, stub);
    require(config <= cudaSharedMemBankSizeEightByte);
  });
}

#if CUDART_VERSION >= 12010
cudaError_t cudaGetKernel(cudaKernel_t* handle, const void* stub) {
  return call([&](Context&) {
    require(Registry::instance().has_kernel(stub), cudaErrorInvalidDeviceFunction);
    out(handle) = static_cast<cudaKernel_t>(const_cast<void*>(stub));
  });
}
#endif

#if CUDART_VERSION >= 12030
cudaError_t cudaFuncGetName(const char** name, const void* stub) {
  return call_device(
      [&](Context& context) { out(name) = kernel_of(context, stub)->mangled_name().c_str(); });
}
#endif

#if CUDART_VERSION >= 12040
cudaError_t cudaFuncGetParamInfo(const void* stub, size_t index, size_t* offset, size_t* bytes) {
  return call_device([&](Context& context) {
    const auto kernel = kernel_of(context, stub);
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
  return call_device([&](Context& context) {
    require_flags(flags, cudaOccupancyDisableCachingOverride);
    const auto kernel = kernel_of(context, stub);
    require(threads > 0);
    const bool fits =
        shared_bytes <= gpu::max_dynamic_shared_bytes(kernel->architecture(), kernel->demand());
    out(blocks) = fits ? kernel->occupancy(threads, shared_bytes).blocks_per_sm : 0;
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* stub,
                                                          int threads, size_t shared_bytes) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, stub, threads, shared_bytes,
                                                                cudaOccupancyDefault);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* shared_bytes, const void* stub,
                                                      int blocks, int threads) {
  return call_device([&](Context& context) {
    const auto kernel = kernel_of(context, stub);
    require(blocks > 0 && threads > 0 &&
            static_cast<uint32_t>(blocks) <= kernel->occupancy(threads, 0).blocks_per_sm);
    out(shared_bytes) = kernel->dynamic_shared_bytes_for(blocks);
  });
}

cudaError_t cudaOccupancyMaxActiveClusters(int* clusters, const void* stub,
                                           const cudaLaunchConfig_t* config) {
  return call_device([&](Context& context) {
    const gpu::Gpu& gpu = context.device().gpu();
    const auto kernel = kernel_of(context, stub);
    const LaunchCall launch = launch_call_of(out(config), stub, nullptr);
    const std::optional<Dim3> size =
        launch.cluster ? launch.cluster : required_cluster_of(context, stub);
    require(size && size->volume() != 0 &&
                !gpu::check_cluster(gpu, *size, *size, kernel->allows_large_clusters()),
            cudaErrorInvalidClusterSize);
    const uint64_t threads = Dim3{launch.block.x, launch.block.y, launch.block.z}.volume();
    require(threads > 0);
    out(clusters) = gpu::resident_clusters(
        gpu, kernel->occupancy(threads, launch.shared_bytes).blocks_per_sm, size->volume());
  });
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int* size, const void* stub,
                                                 const cudaLaunchConfig_t* /*config*/) {
  return call_device([&](Context& context) {
    const auto kernel = kernel_of(context, stub);
    const std::optional<Dim3> required = required_cluster_of(context, stub);
    out(size) =
        required ? required->volume()
                 : gpu::max_cluster_blocks(context.device().gpu(), kernel->allows_large_clusters());
  });
}
