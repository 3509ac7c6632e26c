// A kernel's attributes, and the occupancy calls that the runtime has otherwise or not at all.
#include "sim/api/driver/conversions.h"

using namespace warpsim;
using namespace warpsim::api;

namespace {

int attribute_of(const cuda::KernelPtr& kernel, CUfunction_attribute attribute) {
  return cuda::attribute_of(
      *kernel, cuda::checked(attribute, cuda::KernelAttribute::ClusterSchedulingPolicy));
}

cuda::KernelPtr kernel_on(State& state, CUkernel kernel, CUdevice device) {
  return state.libraries.kernel(state.devices.at(device), kernel);
}

}  // namespace

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
  return driver_call_device(
      [&](State& state) { out(value) = attribute_of(kernel_of(state, function), attribute); });
}

CUresult cuKernelGetAttribute(int* value, CUfunction_attribute attribute, CUkernel kernel,
                              CUdevice device) {
  return driver_call([&](State& state) {
    out(value) = attribute_of(kernel_on(state, kernel, device), attribute);
  });
}

CUresult cuKernelSetAttribute(CUfunction_attribute attribute, int value, CUkernel kernel,
                              CUdevice device) {
  return driver_call([&](State& state) {
    cuda::set_attribute(*kernel_on(state, kernel, device), attribute, value);
  });
}

CUresult cuKernelSetCacheConfig(CUkernel kernel, CUfunc_cache config, CUdevice device) {
  return driver_call([&](State& state) {
    cuda::set_cache_config(*kernel_on(state, kernel, device),
                           cuda::checked(config, cuda::CacheConfig::PreferEqual));
  });
}

WARPSIM_EXPORT CUresult cuFuncLoad(CUfunction function) {
  return driver_call_device([&](State& state) { kernel_of(state, function); });
}

CUresult cuOccupancyMaxPotentialBlockSizeWithFlags(int* blocks, int* threads, CUfunction function,
                                                   CUoccupancyB2DSize shared_bytes_for,
                                                   size_t shared_bytes, int most_threads,
                                                   unsigned flags) {
  return driver_call_device([&](State& state) {
    require_flags(flags, CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE);
    const cuda::BlockSizeChoice best = cuda::best_block_size(
        state.devices, kernel_of(state, function), most_threads, [&](int size) {
          return shared_bytes_for != nullptr ? shared_bytes_for(size) : shared_bytes;
        });
    out(blocks) = best.blocks;
    out(threads) = best.threads;
  });
}

CUresult cuOccupancyMaxPotentialBlockSize(int* blocks, int* threads, CUfunction function,
                                          CUoccupancyB2DSize shared_bytes_for, size_t shared_bytes,
                                          int most_threads) {
  return cuOccupancyMaxPotentialBlockSizeWithFlags(blocks, threads, function, shared_bytes_for,
                                                   shared_bytes, most_threads, 0);
}

CUresult cuOccupancyMaxActiveClusters(int* clusters, CUfunction function,
                                      const CUlaunchConfig* config) {
  return driver_call_device([&](State& state) {
    out(clusters) = cuda::resident_clusters(state.devices, launch_of(state, function, out(config)));
  });
}

CUresult cuOccupancyMaxPotentialClusterSize(int* size, CUfunction function,
                                            const CUlaunchConfig* config) {
  return driver_call_device([&](State& state) {
    out(size) = cuda::largest_cluster(state.devices, launch_of(state, function, out(config)));
  });
}
