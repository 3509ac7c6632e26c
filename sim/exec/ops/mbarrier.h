// An mbarrier: eight bytes of shared memory that count a phase's arrivals and bytes. PTX keeps
// their layout opaque.
#pragma once

#include <cstdint>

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

}  // namespace warpsim::exec
