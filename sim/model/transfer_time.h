// How long bytes take to move: in the card's memory, and between it and the host's.
#pragma once

#include <cstdint>

#include "shared/gpu/gpu.h"
#include "shared/profile/profile.h"

namespace warpsim::model {

double dram_ns(const gpu::Gpu& gpu, double read_bytes, double written_bytes);

/// Without the latency, which other copies can overlap. 0 on the host, whose time is not modelled.
double copy_ns(const gpu::Gpu& gpu, const CopyRecord& copy);

/// For managed memory that a kernel touches while it is elsewhere.
double fault_ns(const gpu::Gpu& gpu, uint64_t bytes);

}  // namespace warpsim::model
