// Finds races, unset reads and misused synchronization. This is the part that outlasts a launch:
// the shadow of global memory, and the commands that later ones may still race with.
#pragma once

#include <deque>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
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
};

struct Command : Work {
  /// A copy's or a fill's rows. Each list rises, and has no overlaps.
  std::vector<Range> reads;
  std::vector<Range> writes;

  /// The first of its bytes that `range` has too, where one of the two writes.
  std::optional<Range> conflict_with(const Range& range) const;
};
using CommandPtr = std::shared_ptr<const Command>;

/// The commands that nothing orders with one. Those that begin while it runs are added.
struct Rivals {
  events::CommandId of;
  /// In the order of their actors.
  std::vector<CommandPtr> launches;
  std::vector<CommandPtr> transfers;
  /// That of the first launch that had begun before.
  Actor first_actor = std::numeric_limits<Actor>::max();

  void add(const CommandPtr& command) { (command->code ? launches : transfers).push_back(command); }
  /// Null if the block is of none of the launches.
  const Command* launch_of(Actor block) const;
};

struct Tracked {
  /// Crowds in all of an allocation could grow with threads times bytes.
  static constexpr uint64_t kCrowdedPages = 16;

  explicit Tracked(memory::Allocation of)
      : allocation(std::move(of)), shadow(allocation.bytes, kCrowdedPages) {}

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

/// Whoever calls a member holds the lock of `mutex()`.
class Checker {
 public:
  explicit Checker(const memory::GlobalMemory& memory) : memory_(memory) {}

  std::mutex& mutex() { return mutex_; }

  /// Gives the command its actors. It counts as running while the result is held. Later commands
  /// all come after `settled`, which is forgotten.
  std::shared_ptr<const Rivals> begin(const std::shared_ptr<Command>& command,
                                      const events::CommandSet& after,
                                      const events::CommandSet& settled);

  std::vector<Diagnostic> transfer(std::string name, const events::CommandOrder& order,
                                   const events::CommandSet& settled, std::span<const Row> rows);
  /// A stream is about to free the allocation at `address`.
  std::vector<Diagnostic> release(const events::CommandOrder& order,
                                  const events::CommandSet& settled, uint64_t address);

  /// Null outside all allocations, and in the device heap.
  std::shared_ptr<Tracked> tracked_at(uint64_t address);

  /// The flags, locks and counters in global memory, by their addresses.
  std::unordered_map<uint64_t, SyncPoint>& points() { return points_; }
  /// For those that link to a launch's own points, which so have to last as long.
  void keep(std::shared_ptr<const void> points) { kept_.push_back(std::move(points)); }

 private:
  /// Null where `tracked_at` is, and a finding if that is because the memory is freed.
  std::shared_ptr<Tracked> end_of(const Command& transfer, uint64_t address, Findings& findings);
  static void find_races(const Command& transfer, const Range& range, Tracked& tracked,
                         const Rivals& rivals, Findings& findings);
  void forget_freed();

  const memory::GlobalMemory& memory_;
  std::mutex mutex_;
  std::map<uint64_t, std::shared_ptr<Tracked>> tracked_;
  size_t tracked_since_sweep_ = 0;
  std::map<events::StreamKey, std::deque<CommandPtr>> unsettled_;
  std::vector<std::weak_ptr<Rivals>> running_;
  std::unordered_map<uint64_t, SyncPoint> points_;
  std::vector<std::shared_ptr<const void>> kept_;
  Actor next_actor_ = 1;
};

}  // namespace warpsim::check
