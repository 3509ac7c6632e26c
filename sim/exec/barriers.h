// The sixteen barriers of a block. They count warps: a warp arrives once all its live lanes have.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "sim/exec/context.h"

namespace warpsim::exec {

class Barriers {
 public:
  void reset(uint32_t warps);

  /// Looks at `context.warp` after its turn: it may have arrived or exited, and either can open a
  /// barrier. `warps` are the block's.
  void update(Context& context, std::span<Warp> warps);

 private:
  static constexpr uint32_t kCount = 16;

  /// Sets of warps have one bit for each; a block has 32 at most.
  struct Barrier {
    uint32_t arrivals = 0;
    uint32_t waiting_warps = 0;
    /// 0 stands for all that are live.
    uint32_t expected_warps = 0;
    bool reduces = false;
  };

  void arrive(Context& context, std::span<Warp> warps);
  void open_if_complete(Barrier& barrier, const Context& context, std::span<Warp> warps) const;

  std::array<Barrier, kCount> barriers_;
  /// One bit for each barrier that the block has used.
  uint32_t used_ = 0;
  uint32_t live_warps_ = 0;
};

}  // namespace warpsim::exec
