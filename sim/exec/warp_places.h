// Where the warps of a launch are, by source line: for a deadlock, and for a launch that is
// stopped.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "sim/events/observer.h"
#include "sim/exec/launch.h"
#include "sim/exec/warp.h"

namespace warpsim::exec {

class WarpPlaces {
 public:
  /// Takes the warps of one block, but for those that have not begun.
  void add(const Launch& launch, uint64_t block, std::span<const Warp> warps);

  /// Of a launch that is still running.
  std::vector<Diagnostic::Related> sightings() const;
  /// `blocks_not_started` is how many found no room on the GPU.
  Diagnostic deadlock(const Launch& launch, uint64_t blocks_not_started) const;

 private:
  enum class Doing : uint8_t { Looping, AtCollective, AtBarrier };

  struct Place {
    SourceLocation location;
    uint64_t warps = 0;
    /// The first of them.
    events::WarpId warp;
    LaneMask lanes;
    /// The last that was counted. It may have further paths here.
    std::optional<events::WarpId> latest;

    /// "Warp 1 of block 0 (lanes 0-15) and 6 more", and the verb that fits.
    std::string who(const char* singular, const char* plural) const;
  };

  void add(const Launch& launch, events::WarpId warp, Doing doing, std::span<const Path> paths);

  std::map<std::tuple<Doing, std::string, uint32_t>, Place> places_;
};

}  // namespace warpsim::exec
