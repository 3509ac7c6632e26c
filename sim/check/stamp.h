// Who made an access, and when.
#pragma once

#include <cstdint>

#include "shared/warp.h"
#include "sim/isa/instruction.h"

namespace warpsim::check {

/// Blocks are numbered from 1 through all launches.
using Actor = uint32_t;

/// A block's time rises at each of its synchronizations, and stays at kLatest once it is there.
using Time = uint32_t;
inline constexpr Time kLatest = (1U << 27) - 2;
/// That of an asynchronous copy's write until someone has waited for it.
inline constexpr Time kInFlight = kLatest + 1;

/// Whose accesses an atomic or volatile one may meet without a race.
enum class Reach : uint8_t { Nobody, Block, Cluster, All };

struct Stamp {
  static constexpr isa::Pc kLastPc = (1U << 20) - 1;

  /// 0 where there was no access.
  Actor actor;
  Time time : 27;
  uint32_t writes : 1;
  /// A bit for each byte of the word.
  uint32_t bytes : 4;
  uint32_t thread : 10;
  isa::Pc pc : 20;
  uint32_t reach : 2;

  uint32_t warp() const { return thread / kWarpSize; }
  unsigned lane() const { return thread % kWarpSize; }
  bool is_strong() const { return reach != 0; }
};
static_assert(sizeof(Stamp) == 12);

}  // namespace warpsim::check
