// From a position in a grid or a block to its number there.
#pragma once

#include <cstdint>
#include <optional>

#include "shared/launch_shape.h"

namespace warpsim {

/// The inverse of Dim3::position_of. Nothing for a position outside the extent.
constexpr std::optional<uint64_t> index_in(Dim3 extent, Dim3 position) {
  if (position.x >= extent.x || position.y >= extent.y || position.z >= extent.z) {
    return std::nullopt;
  }
  return (uint64_t{position.z} * extent.y + position.y) * extent.x + position.x;
}

}  // namespace warpsim
