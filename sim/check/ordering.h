// What orders the accesses of a launch's threads: barriers and warp synchronization inside a block,
// and releases and acquires anywhere.
//
// Barriers are cheap, as each only notes the block's time. A release is written into the log of the
// place where it happens, and an acquire notes how far that log had come. So a thread's knowledge
// stays small however many blocks it has heard from.
#pragma once

#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "sim/check/stamp.h"

namespace warpsim::check {

class SyncPoint;

/// How far the logs of some points are known.
class Knowledge {
 public:
  struct Mark {
    const SyncPoint* point;
    uint32_t position;
  };

  void add(Mark mark);
  void add(const Knowledge& other);
  void clear() { marks_.clear(); }
  const std::vector<Mark>& marks() const { return marks_; }

 private:
  std::vector<Mark> marks_;
};

/// What a warp has made ready to release by its fences: its block's accesses before `block_time`,
/// each of its lanes' before that lane's time, and all that it had acquired.
struct Fence {
  Actor actor = 0;
  uint32_t warp = 0;
  bool is_wide = false;  // It reaches beyond the block.
  Time block_time = 0;
  Lanes<Time> lane_times{};
  Knowledge knowledge;

  bool covers(const Stamp& access) const {
    return access.time < block_time ||
           (access.warp() == warp && access.time < lane_times[access.lane()]);
  }
};
using FencePtr = std::shared_ptr<const Fence>;

/// A flag, a lock, a counter or a barrier.
class SyncPoint {
 public:
  /// Its end.
  Knowledge::Mark mark() const { return {this, position_}; }
  void release(const FencePtr& fence);

  /// Whether the log up to `position` has the access, for a thread of the block `asker`.
  bool covers(const Stamp& access, uint32_t position, Actor asker) const;
  /// Adds what the releasers up to `position` knew of other points.
  void follow_links(uint32_t position, std::vector<Knowledge::Mark>& open) const;

 private:
  template <class T>
  struct Entry {
    uint32_t position;
    T value;
  };

  uint32_t position_ = 0;
  std::unordered_map<Actor, std::vector<Entry<FencePtr>>> fences_;
  std::unordered_map<const SyncPoint*, std::vector<Entry<uint32_t>>> links_;
};

class BlockOrder {
 public:
  void start(Actor actor, uint32_t warps);

  Actor actor() const { return actor_; }
  Time time() const { return time_; }
  /// All of the block's accesses before this come before all that follow.
  Time barrier_time() const { return barrier_time_; }

  /// Whether `earlier` comes before what this thread does now.
  bool orders(const Stamp& earlier, uint32_t warp, unsigned lane) const;

  void pass_barrier();
  /// `lanes` are all of the warp's live ones if `whole`.
  void sync_warp(uint32_t warp, LaneMask lanes, bool whole);
  void fence(uint32_t warp, LaneMask lanes, bool is_wide);

  bool can_release(uint32_t warp) const { return warps_[warp].near_fence || !fences_.empty(); }
  /// Releases the warp's fences, and those of others that a barrier has passed on since.
  void release(uint32_t warp, SyncPoint& point) const;
  /// A fence and a release in one, which leaves no fence for later writes.
  void arrive(uint32_t warp, LaneMask lanes, SyncPoint& point);
  void acquire(uint32_t warp, Knowledge::Mark mark) { warps_[warp].knowledge.add(mark); }
  /// The same for a relaxed read, which takes a fence or a barrier after it to count.
  void observe(uint32_t warp, Knowledge::Mark mark) { warps_[warp].observed.add(mark); }

 private:
  struct WarpOrder {
    Time sync_time = 0;
    /// For each lane, up to when it knows each other. Empty unless some met without the rest.
    std::vector<Lanes<Time>> lane_clocks;
    Knowledge knowledge;
    Knowledge observed;
    /// The latest, and the latest that reaches beyond the block.
    FencePtr near_fence;
    FencePtr wide_fence;
    FencePtr last_arrival;
  };

  Time tick();
  FencePtr make_fence(uint32_t warp, LaneMask lanes, bool is_wide, const FencePtr& earlier);
  bool knows(const Stamp& earlier, uint32_t warp) const;

  Actor actor_ = 0;
  Time time_ = 0;
  Time barrier_time_ = 0;
  std::vector<WarpOrder> warps_;
  /// What the last barrier gave to all.
  Knowledge knowledge_;
  std::vector<FencePtr> fences_;
};

}  // namespace warpsim::check
