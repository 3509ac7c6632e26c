// The simulated time that work takes: a lower bound from the GPU's peak rates.
#pragma once

#include <cstddef>
#include <cstdint>

#include "shared/gpu/gpu.h"
#include "shared/profile/metrics.h"
#include "sim/device/command.h"

namespace warpsim::device {

/// The parts of a GPU that work side by side, each on one thing at a time.
enum class Engine : uint8_t { None, Compute, CopyIn, CopyOut };
inline constexpr size_t kEngineCount = 4;

Engine engine_of(const Command& command);

struct Cost {
  /// For how long the engine can do nothing else.
  uint64_t busy_ns = 0;
  /// From the start to the end, so no less than that.
  uint64_t total_ns = 0;
};

Cost cost_of(const gpu::Gpu& gpu, const Copy& copy);
Cost cost_of(const gpu::Gpu& gpu, const Fill& fill);
/// Without counters in `metrics`, each warp is taken to run `code_size` instructions.
Cost cost_of(const gpu::Gpu& gpu, const LaunchShape& shape, const Metrics& metrics,
             uint64_t code_size);

uint64_t cycles_in(const gpu::Gpu& gpu, uint64_t duration_ns);
uint64_t duration_ns_of(const gpu::Gpu& gpu, uint64_t cycles);

}  // namespace warpsim::device
