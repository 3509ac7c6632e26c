#include "shared/gpu/stand_in.h"

#include <fmt/core.h>

#include <algorithm>

namespace warpsim::gpu {

uint32_t stand_in_for(uint32_t wanted, std::span<const uint32_t> available) {
  if (available.empty()) {
    return wanted;
  }
  uint32_t best = *std::min_element(available.begin(), available.end());
  for (const uint32_t number : available) {
    if (number <= wanted) {
      best = std::max(best, number);
    }
  }
  return best;
}

std::optional<Diagnostic> stand_in_note(const Gpu& gpu, uint32_t compiled_for) {
  const uint32_t own = gpu.architecture.number();
  if (compiled_for == own) {
    return std::nullopt;
  }
  return Diagnostic{
      .cause = fmt::format("This nvcc cannot compile for the {} (sm_{}), so the code and its "
                           "register counts come from sm_{}, the {} that it has.",
                           gpu.label, own, compiled_for, compiled_for > own ? "oldest" : "nearest"),
      .remedy = fmt::format("{} CUDA toolkit gives the card's own.",
                            compiled_for > own ? "An older" : "A newer")};
}

}  // namespace warpsim::gpu
