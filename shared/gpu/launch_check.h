// Whether a GPU accepts a launch, and if not, which limit it exceeds and by how much.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "shared/geometry/launch_shape.h"
#include "shared/gpu/gpu.h"
#include "shared/support/diagnostic.h"
#include "shared/support/language.h"

namespace warpsim::gpu {

/// What a kernel brings to each of its launches.
struct KernelDemand {
  uint32_t registers_per_thread = 0;
  uint64_t static_shared_bytes = 0;
  /// From __launch_bounds__ (PTX's .maxntid), and from PTX's .reqntid.
  std::optional<uint64_t> max_threads_per_block;
  std::optional<Dim3> required_block;
  /// cudaFuncAttributeMaxDynamicSharedMemorySize, if the program has set it.
  std::optional<uint64_t> max_dynamic_shared_bytes;
};

enum class LaunchLimit : uint8_t {
  EmptyShape,
  BlockDimension,
  BlockThreads,
  GridDimension,
  LaunchBounds,
  Registers,
  SharedMemory,
  Cluster,
  Cooperative,
};

struct IllegalLaunch {
  /// Tells the runtime which of CUDA's errors to return.
  LaunchLimit limit;
  /// The caller adds the kernel's name.
  Diagnostic diagnostic;
};

IllegalLaunch illegal(LaunchLimit limit, std::string cause, std::string remedy);

/// The first limit that the launch exceeds, in the order of LaunchLimit; nothing if it is legal.
std::optional<IllegalLaunch> check_launch(const Gpu& gpu, const LaunchShape& shape,
                                          const KernelDemand& kernel,
                                          Language language = Language::CudaCpp);

/// The kernel's maxThreadsPerBlock and maxDynamicSharedSizeBytes, as in cudaFuncAttributes.
uint32_t max_threads_per_block(const Architecture& architecture, const KernelDemand& kernel);
uint64_t max_dynamic_shared_bytes(const Architecture& architecture, const KernelDemand& kernel);

}  // namespace warpsim::gpu
