// An mbarrier: eight bytes of shared memory that count a phase's arrivals and bytes. PTX keeps
// their layout opaque.
#pragma once

#include <cstdint>
#include <cstring>

#include "sim/exec/ops/raw_access.h"

namespace warpsim::exec {

struct Mbarrier {
  uint64_t expected : 20;
  uint64_t pending : 20;
  /// Still to come. They may be counted off before they are announced.
  int64_t bytes : 23;
  uint64_t parity : 1;

  /// Starts the next phase if this one is complete, and tells whether it was.
  bool settle() {
    if (pending != 0 || bytes != 0) {
      return false;
    }
    pending = expected;
    parity ^= 1;
    return true;
  }
};
static_assert(sizeof(Mbarrier) == sizeof(uint64_t));

/// Lets `change` alter the mbarrier at `address`, and gives what it was.
template <class Change>
Mbarrier update_mbarrier(Context& context, isa::Pc pc, unsigned lane, isa::Space space,
                         uint64_t address, Change change) {
  const Located place = locate_span(context, pc, lane, events::AccessKind::Atomic,
                                    {space, address, sizeof(Mbarrier), sizeof(Mbarrier)});
  Mbarrier before{};
  if (place.host == nullptr) {
    return before;
  }
  std::memcpy(&before, place.host, sizeof before);
  Mbarrier after = before;
  change(after);
  const bool completes = after.settle();
  std::memcpy(place.host, &after, sizeof after);
  context.block->signalled |= completes;
  context.progressed |= completes;
  context.sync_observers.raise(&events::WarpObserver::on_mbarrier,
                               events::MbarrierUse{pc, lane, place.address, completes});
  return before;
}

}  // namespace warpsim::exec
