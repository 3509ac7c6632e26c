// Where the pages of managed memory are. The host's own touches are not seen. So a page is taken to
// start on the host, as if that had written it, and to go back only when a call says so.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <vector>

#include "sim/memory/global_memory.h"

namespace warpsim::model {

/// Safe from many threads.
class ManagedPages {
 public:
  /// What the driver moves at least.
  static constexpr uint64_t kPageBytes = 64 << 10;
  static constexpr int kHost = -1;

  /// Brings the pages with the part of these bytes that lies in `allocation` to a GPU, or to kHost.
  /// Returns how many of its bytes had to move.
  uint64_t move(const memory::Allocation& allocation, uint64_t address, uint64_t bytes, int to);

 private:
  struct Owners {
    uint64_t serial = 0;
    std::vector<int8_t> by_page;
  };

  std::mutex mutex_;
  /// By the allocation's address.
  std::map<uint64_t, Owners> owners_;
};

}  // namespace warpsim::model
