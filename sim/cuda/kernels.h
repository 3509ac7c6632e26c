// A kernel's attributes and occupancy, and the checks that turn a launch into a command.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "sim/cuda/attributes.h"
#include "sim/cuda/devices.h"

namespace warpsim::cuda {

using KernelPtr = std::shared_ptr<device::Kernel>;

/// A launch as the program describes it, less the arguments.
struct LaunchParams {
  KernelPtr kernel;
  /// What the program calls the kernel by, to be read back.
  const void* handle = nullptr;
  LaunchShape shape;
  Attributes attributes;
};

/// Numbered as in both APIs.
enum class KernelAttribute : uint8_t {
  MaxThreadsPerBlock = 0,
  StaticSharedBytes = 1,
  ConstantBytes = 2,
  LocalBytes = 3,
  Registers = 4,
  PtxVersion = 5,
  BinaryVersion = 6,
  CachesInL1 = 7,
  MaxDynamicSharedBytes = 8,
  CarveOut = 9,
  NeedsClusterSize = 10,
  ClusterWidth = 11,
  ClusterHeight = 12,
  ClusterDepth = 13,
  NonPortableClusters = 14,
  ClusterSchedulingPolicy = 15,
};

int attribute_of(const device::Kernel& kernel, KernelAttribute attribute);
void set_attribute(device::Kernel& kernel, int id, int value);
void set_cache_config(device::Kernel& kernel, CacheConfig config);

uint32_t blocks_per_sm(Devices& devices, const KernelPtr& kernel, int threads,
                       uint64_t shared_bytes);
/// The dynamic shared memory that CUDA offers each of `blocks` blocks on one SM.
uint64_t shared_bytes_for(Devices& devices, const KernelPtr& kernel, int blocks, int threads);
uint32_t resident_clusters(Devices& devices, const LaunchParams& launch);
uint32_t largest_cluster(Devices& devices, const LaunchParams& launch);

struct BlockSizeChoice {
  int threads = 0;
  /// So many blocks fill the GPU.
  int blocks = 0;
};
/// The largest of the sizes up to `most_threads` that keep the most threads resident.
BlockSizeChoice best_block_size(Devices& devices, const KernelPtr& kernel, int most_threads,
                                const std::function<uint64_t(int)>& shared_bytes_for);

/// Lays out the values that `arguments` point to, one for each parameter.
std::vector<std::byte> pack_arguments(const device::Kernel& kernel, const void* const* arguments);
/// Refuses a launch that a GPU would, with a finding that names the limit.
device::KernelLaunch plan_launch(Devices& devices, const LaunchParams& launch,
                                 std::vector<std::byte> arguments);

}  // namespace warpsim::cuda
