// Finds races, unset reads and misused synchronization. This is the part that outlasts a launch:
// the shadow of global memory, and the commands that later ones may still race with.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include "sim/check/findings.h"
#include "sim/check/ordering.h"
#include "sim/check/shadow.h"
#include "sim/events/observer.h"
#include "sim/memory/global_memory.h"

namespace warpsim::check {

/// Bytes that a copy or a fill reads or writes.
struct Range {
  uint64_t address = 0;
  uint64_t bytes = 0;
  bool writes = false;

  bool conflicts_with(const Range& other) const {
    return (writes || other.writes) && address < other.address + other.bytes &&
           other.address < address + bytes;
  }
};

struct Command : Work {
  std::vector<Range> ranges;
};
using CommandPtr = std::shared_ptr<const Command>;

struct Tracked {
  explicit Tracked(memory::Allocation of) : allocation(std::move(of)), shadow(allocation.bytes) {}

  bool holds(uint64_t address, uint64_t bytes) const { return allocation.holds(address, bytes); }

  const memory::Allocation allocation;
  Shadow shadow;
};

/// A row of a copy; of a fill, without `from`. An address is 0 in the program's ordinary memory.
struct Row {
  uint64_t to = 0;
  uint64_t from = 0;
  uint64_t bytes = 0;
};

/// Whoever calls any other member holds the lock.
class Checker {
 public:
  explicit Checker(const memory::GlobalMemory& memory) : memory_(memory) {}

  std::mutex& mutex() { return mutex_; }

  /// Gives the command its actors, and returns the earlier ones that it does not come after. Later
  /// commands all come after `settled`, which is forgotten.
  std::vector<CommandPtr> begin(const std::shared_ptr<Command>& command,
                                const events::CommandSet& after, const events::CommandSet& settled);

  std::vector<Diagnostic> transfer(std::string name, const events::CommandOrder& order,
                                   const events::CommandSet& settled, std::span<const Row> rows);

  /// Null outside all allocations, and in the device heap.
  std::shared_ptr<Tracked> tracked_at(uint64_t address);

  /// The flags, locks and counters in global memory, by their addresses.
  std::unordered_map<uint64_t, SyncPoint>& points() { return points_; }
  /// For those that link to a launch's own points, which so have to last as long.
  void keep(std::shared_ptr<const void> points) { kept_.push_back(std::move(points)); }

 private:
  void find_races(const Command& transfer, const Range& range, const Command& earlier,
                  Findings& findings);

  const memory::GlobalMemory& memory_;
  std::mutex mutex_;
  std::map<uint64_t, std::shared_ptr<Tracked>> tracked_;
  std::map<events::StreamKey, std::deque<CommandPtr>> unsettled_;
  std::unordered_map<uint64_t, SyncPoint> points_;
  std::vector<std::shared_ptr<const void>> kept_;
  Actor next_actor_ = 1;
};

}  // namespace warpsim::check
