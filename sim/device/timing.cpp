#include "sim/device/timing.h"

#include <cmath>

namespace warpsim::device {
namespace {

uint64_t whole(double value) { return static_cast<uint64_t>(std::ceil(value)); }

}  // namespace

Engine engine_of(const Command& command) {
  if (const auto* copy = std::get_if<Copy>(&command)) {
    if (copy->from.on_device()) {
      return copy->to.on_device() ? Engine::Compute : Engine::CopyOut;
    }
    return copy->to.on_device() ? Engine::CopyIn : Engine::None;
  }
  if (const auto* prefetch = std::get_if<Prefetch>(&command)) {
    return prefetch->to == kHostProcessor ? Engine::CopyOut : Engine::CopyIn;
  }
  const bool computes = std::holds_alternative<KernelLaunch>(command) ||
                        std::holds_alternative<LibraryCall>(command) ||
                        std::holds_alternative<Fill>(command) ||
                        std::holds_alternative<Conditional>(command);
  return computes ? Engine::Compute : Engine::None;
}

Cost Cost::of(double work_ns, double latency_ns) {
  return {whole(work_ns), whole(work_ns + latency_ns)};
}

uint64_t cycles_in(const gpu::Gpu& gpu, uint64_t duration_ns) {
  return whole(static_cast<double>(duration_ns) * gpu.cycles_per_ns());
}

}  // namespace warpsim::device
