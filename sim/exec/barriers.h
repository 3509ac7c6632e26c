// The sixteen barriers of a block. They count warps: a warp arrives once all its live lanes have.
// Each warpgroup has one more, since on a GPU its products end for all four warps together.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "sim/exec/context.h"

namespace warpsim::exec {

class Barriers {
 public:
  void reset(uint32_t warps);

  /// Called after a time slice of the running warp: it may have arrived or exited, and either can
  /// open a barrier. `warps` are the block's.
  [[gnu::always_inline]] void update(Context& context, const Warp& warp, std::span<Warp> warps) {
    if (warp.is_held) {
      Barrier& barrier = barriers_[0];
      used_ |= 1U;
      ++barrier.arrivals;
      barrier.expected_warps = 0;
      barrier.waiting_warps |= 1U << warp.index;
      open_if_complete(barrier, context, warps);
    } else if (warp.live.empty()) {
      live_warps_ &= ~(1U << warp.index);
      for (const unsigned number : LaneMask(used_)) {
        open_if_complete(barriers_[number], context, warps);
      }
    } else if (!warp.can_run() && warp.at_collective.empty() && warp.at_cluster_barrier.empty()) {
      arrive(context, warps);
    }
  }

  bool all_exited() const { return live_warps_ == 0; }

 private:
  static constexpr uint32_t kCount = 16;
  static constexpr uint32_t kWarpgroups = 8;

  /// Sets of warps have one bit for each; a block has 32 at most.
  struct Barrier {
    uint32_t arrivals = 0;
    uint32_t waiting_warps = 0;
    /// 0 stands for all that are live. Towards any other count, those that have exited add nothing.
    uint32_t expected_warps = 0;
    bool reduces = false;
  };

  static uint32_t number_of(const Context& context, const Path& path);
  void arrive(Context& context, std::span<Warp> warps);
  void open(Barrier& barrier, const Context& context, std::span<Warp> warps) const;
  void open_if_complete(Barrier& barrier, const Context& context, std::span<Warp> warps) const {
    if (barrier.expected_warps == 0 ? barrier.waiting_warps == live_warps_
                                    : barrier.arrivals >= barrier.expected_warps) {
      open(barrier, context, warps);
    }
  }

  std::array<Barrier, kCount + kWarpgroups> barriers_;
  /// One bit for each barrier that the block has used.
  uint32_t used_ = 0;
  uint32_t live_warps_ = 0;
};

}  // namespace warpsim::exec
