#include "cuda/measure/resources.h"

#include <algorithm>

#include "cuda/measure/checked.h"
#include "shared/gpu/occupancy.h"

namespace warpsim::cuda {
namespace {

// The driver does not tell these. They hold since Volta.
constexpr uint32_t kMostRegisters = 255;
constexpr uint32_t kFewestRegisters = 16;
constexpr uint32_t kRegisterUnit = 256;
constexpr uint32_t kPartitionsPerSm = 4;
constexpr uint32_t kAmpere = 8;
constexpr uint32_t kSharedUnitBytes = 128;
constexpr uint32_t kSharedUnitBytesBeforeAmpere = 256;

}  // namespace

uint32_t device_attribute(CUdevice device, CUdevice_attribute which) {
  int value = 0;
  CHECKED(cuDeviceGetAttribute, &value, which, device);
  return static_cast<uint32_t>(value);
}

gpu::Architecture architecture_of(CUdevice device) {
  const auto ask = [device](CUdevice_attribute which) { return device_attribute(device, which); };
  const uint32_t major = ask(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  return {
      .major = major,
      .minor = ask(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
      .max_threads_per_block = ask(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
      .max_threads_per_sm = ask(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
      .max_blocks_per_sm = ask(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR),
      .registers_per_sm = ask(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR),
      .max_registers_per_block = ask(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK),
      .max_registers_per_thread = kMostRegisters,
      .min_registers_per_thread = kFewestRegisters,
      .register_allocation_unit = kRegisterUnit,
      .partitions_per_sm = kPartitionsPerSm,
      .shared_bytes_per_sm = ask(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
      .max_shared_bytes_per_block = ask(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
      .max_shared_bytes_per_block_opt_in =
          ask(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
      .reserved_shared_bytes_per_block = ask(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK),
      .shared_allocation_unit_bytes =
          major < kAmpere ? kSharedUnitBytesBeforeAmpere : kSharedUnitBytes};
}

void add_resources(LaunchRecord& launch, const gpu::Architecture& architecture,
                   const KernelResources& kernel) {
  const LaunchShape& shape = launch.shape;
  const uint32_t registers = std::max(kernel.registers_per_thread, kFewestRegisters);
  const gpu::Occupancy calculated = gpu::occupancy_of(
      architecture,
      {shape.block.volume(), registers, kernel.static_shared_bytes + shape.dynamic_shared_bytes});
  const uint32_t blocks = kernel.blocks_per_sm.value_or(calculated.blocks_per_sm);
  if (blocks == calculated.blocks_per_sm) {
    launch.residency = {blocks, calculated.limited_by};
  }
  Metrics& metrics = launch.metrics;
  metrics.set(Metric::Warps, static_cast<double>(shape.grid.volume() * shape.warps_per_block()));
  metrics.set(Metric::RegistersPerThread, registers);
  metrics.set(Metric::StaticSharedBytes, kernel.static_shared_bytes);
  metrics.set(Metric::TheoreticalOccupancyPct,
              100.0 * blocks * shape.warps_per_block() / architecture.max_warps_per_sm());
}

}  // namespace warpsim::cuda
