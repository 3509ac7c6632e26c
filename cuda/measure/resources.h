// The metrics that follow from a kernel's needs and the card's limits, and take no counters.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <optional>

#include "shared/gpu/gpu.h"
#include "shared/profile/profile.h"

namespace warpsim::cuda {

uint32_t device_attribute(CUdevice device, CUdevice_attribute which);

/// Those limits that occupancy depends on.
gpu::Architecture architecture_of(CUdevice device);

struct KernelResources {
  uint32_t registers_per_thread = 0;
  uint32_t static_shared_bytes = 0;
  /// The driver's own answer. Where it cannot be asked, as for a graph's kernels, it is calculated.
  std::optional<uint32_t> blocks_per_sm;
};

/// Sets the warps, registers, shared memory and occupancy of a launch that has its shape.
void add_resources(LaunchRecord& launch, const gpu::Architecture& architecture,
                   const KernelResources& kernel);

}  // namespace warpsim::cuda
