// Commands on the simulated clock: which engine each takes, and for how long.
#pragma once

#include <cstddef>
#include <cstdint>

#include "shared/gpu/gpu.h"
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

  /// Other streams can use the engine during `latency_ns`.
  static Cost of(double work_ns, double latency_ns);
};

uint64_t cycles_in(const gpu::Gpu& gpu, uint64_t duration_ns);

}  // namespace warpsim::device
