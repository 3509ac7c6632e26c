// Theoretical occupancy: how many blocks of a kernel fit on one SM at once, and why no more do.
#pragma once

#include <cstdint>
#include <limits>
#include <string_view>

#include "shared/gpu/gpu.h"

namespace warpsim::gpu {

/// What one block needs from an SM.
struct BlockDemand {
  uint64_t threads = 0;
  uint32_t registers_per_thread = 0;
  /// Static plus dynamic, without the system's reserve. The kernel is taken to have opted in.
  uint64_t shared_bytes = 0;
};

/// The resources that run out. Where several allow equally few blocks, the first is named.
enum class OccupancyLimit : uint8_t { Threads, Blocks, Registers, SharedMemory };

/// "threads", "blocks", "registers" or "shared memory".
std::string_view name_of(OccupancyLimit limit);

struct Occupancy {
  static constexpr uint32_t kUnlimited = std::numeric_limits<uint32_t>::max();

  /// 0 when not even one block fits.
  uint32_t blocks_per_sm = 0;
  uint32_t warps_per_sm = 0;
  /// Those warps as a share of the most that an SM holds.
  double percent = 0;
  OccupancyLimit limited_by = OccupancyLimit::Threads;

  /// The blocks that each resource alone would allow; kUnlimited if a block takes none of it.
  uint32_t blocks_by_threads = 0;
  uint32_t blocks_by_slots = 0;
  uint32_t blocks_by_registers = 0;
  uint32_t blocks_by_shared_memory = 0;
};

Occupancy occupancy_of(const Architecture& architecture, const BlockDemand& block);

/// The most threads that a block can have when each needs this many registers.
uint32_t max_threads_with_registers(const Architecture& architecture,
                                    uint32_t registers_per_thread);

}  // namespace warpsim::gpu
