#include "sim/device/timing.h"

#include <algorithm>
#include <cmath>

namespace warpsim::device {
namespace {

/// Round figures for starting any piece of work, and for PCIe 5.0 with 16 lanes. Pageable memory
/// is slower because the driver first copies it to a pinned buffer.
constexpr uint64_t kLatencyNs = 2000;
constexpr double kPinnedBytesPerNs = 50;
constexpr double kPageableBytesPerNs = 12;

double cycles_per_ns(const gpu::Gpu& gpu) { return gpu.clock_khz() / 1e6; }
double memory_bytes_per_ns(const gpu::Gpu& gpu) { return gpu.memory_bytes_per_second() / 1e9; }

uint64_t whole(double value) { return static_cast<uint64_t>(std::ceil(value)); }

Cost busy_for(double duration_ns) { return {whole(duration_ns), whole(duration_ns) + kLatencyNs}; }

}  // namespace

Engine engine_of(const Command& command) {
  if (const auto* copy = std::get_if<Copy>(&command)) {
    if (copy->from.on_device()) {
      return copy->to.on_device() ? Engine::Compute : Engine::CopyOut;
    }
    return Engine::CopyIn;
  }
  const bool computes = std::holds_alternative<KernelLaunch>(command) ||
                        std::holds_alternative<Fill>(command) ||
                        std::holds_alternative<Conditional>(command);
  return computes ? Engine::Compute : Engine::None;
}

Cost cost_of(const gpu::Gpu& gpu, const Copy& copy) {
  const auto bytes = static_cast<double>(copy.extent.bytes());
  if (copy.direction() == CopyDirection::DeviceToDevice) {
    return busy_for(2 * bytes / memory_bytes_per_ns(gpu));
  }
  return busy_for(bytes / (copy.touches_pageable() ? kPageableBytesPerNs : kPinnedBytesPerNs));
}

Cost cost_of(const gpu::Gpu& gpu, const Fill& fill) {
  const double rate = fill.to.on_device() ? memory_bytes_per_ns(gpu) : kPinnedBytesPerNs;
  return busy_for(static_cast<double>(fill.extent.bytes()) / rate);
}

Cost cost_of(const gpu::Gpu& gpu, const LaunchShape& shape, const Metrics& metrics,
             uint64_t code_size) {
  const auto counted = [&](Metric metric) { return metrics.get(metric).value_or(0); };
  const auto blocks = static_cast<double>(shape.grid.volume());
  const double warps = blocks * shape.warps_per_block();
  const double instructions =
      metrics.get(Metric::WarpInstructions).value_or(warps * static_cast<double>(code_size));
  const double sectors = counted(Metric::GlobalLoadSectors) + counted(Metric::GlobalStoreSectors) +
                         counted(Metric::GlobalAtomicSectors);

  // In a cycle, each partition of an SM issues an instruction and its banks serve a wavefront.
  const double sm_cycles = std::max(instructions / gpu.architecture.partitions_per_sm,
                                    counted(Metric::SharedWavefronts));
  Cost cost = busy_for(std::max(sm_cycles / gpu.sm_count / cycles_per_ns(gpu),
                                sectors * kSectorBytes / memory_bytes_per_ns(gpu)));

  // A small grid leaves most of the GPU to others, and still takes as long as its blocks do.
  const double block_cycles = std::max(sm_cycles / blocks, instructions / warps);
  cost.total_ns = std::max(cost.total_ns, busy_for(block_cycles / cycles_per_ns(gpu)).total_ns);
  return cost;
}

uint64_t cycles_in(const gpu::Gpu& gpu, uint64_t duration_ns) {
  return whole(static_cast<double>(duration_ns) * cycles_per_ns(gpu));
}

uint64_t duration_ns_of(const gpu::Gpu& gpu, uint64_t cycles) {
  return whole(static_cast<double>(cycles) / cycles_per_ns(gpu));
}

}  // namespace warpsim::device
