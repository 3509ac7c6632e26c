// Checks each access of a launch against the shadow memory, and records it there.
//
// Of the reads and atomics that nothing orders, a cell keeps the two whose threads lie farthest
// apart. While whole warps and whole blocks synchronize, a write that comes after those two comes
// after all. A kernel that can also synchronize a part of its threads has the others in an overflow
// list.
#pragma once

#include <cstddef>
#include <limits>
#include <vector>

#include "sim/check/checked_launch.h"

namespace warpsim::check {

/// The quick answer for nearly all accesses: there was no earlier one, or none that could matter.
struct OrderedRange {
  /// Those of other actors are past.
  Actor first;
  Actor last;
  Actor own;
  Time barrier_time;

  bool hides(const Stamp& earlier) const {
    return earlier.actor() - first > last - first ||
           (earlier.actor() == own && earlier.time() < barrier_time);
  }
};

/// The lanes of one instruction, accessing one allocation or one block's shared memory.
struct Visit {
  WarpClock clock;
  /// With the thread of the warp's lane 0.
  Stamp stamp;
  Shadow& shadow;
  /// Null for shared memory.
  const memory::Allocation* allocation;
  OrderedRange ordered;
  /// Null unless a copy or a fill of the allocation may be concurrent.
  const TransferLog* transfers = nullptr;
  /// Null where it has acquired nothing.
  const BlockOrder* block = nullptr;
};

/// Neighbouring lanes that access neighbouring bytes.
struct Run {
  /// So much before and after all lanes' values is enough to be readable.
  static constexpr size_t kMarginBytes = sizeof(uint64_t);

  unsigned first_lane;
  unsigned lanes;
  uint64_t offset;
  /// A power of two, unless there is one lane.
  uint64_t lane_bytes;
  /// What a plain write stores, with the rest of its first and last words readable. Null if that is
  /// not known.
  const std::byte* values = nullptr;
  /// For a single lane that makes no plain write: how many after it have the same address.
  unsigned repeats = 0;

  uint64_t bytes() const { return lanes * lane_bytes; }
};

class RaceFinder {
 public:
  RaceFinder(CheckedLaunch& launch, Findings& findings);

  Visit visit(const WarpClock& clock, const Stamp& stamp, Shadow& shadow,
              const memory::Allocation* allocation, const TransferLog* transfers,
              const BlockOrder* block = nullptr) const {
    OrderedRange ordered{first_actor_, std::numeric_limits<Actor>::max(), stamp.actor(),
                         clock.barrier_time};
    if (allocation == nullptr && clusters_.blocks() == 1) {
      ordered.first = ordered.last = stamp.actor();  // The others had this shadow before.
    }
    return {clock, stamp, shadow, allocation, ordered, transfers, block};
  }
  Visit visit(const BlockOrder& block, const Stamp& stamp, Shadow& shadow,
              const memory::Allocation* allocation, const TransferLog* transfers = nullptr) const {
    return visit(block.clock_of(stamp.warp()), stamp, shadow, allocation, transfers, &block);
  }

  void access(const Visit& visit, const Run& run) {
    access(visit, run, run.offset, run.offset + run.bytes());
  }
  /// Touches only the pages from `from` up to `to`.
  void access(const Visit& visit, const Run& run, uint64_t from, uint64_t to) {
    run.repeats == 0 ? access_once(visit, run, from, to) : access_repeated(visit, run, from, to);
  }

  /// Whether all that orders one lane's read with another thread's write orders its warp's too.
  bool treats_lanes_alike() const { return partial_sync_ == Distance::None; }

  NamedByte named_byte_of(const Visit& visit, uint64_t offset) const;

 private:
  void access_once(const Visit& visit, const Run& run, uint64_t from, uint64_t to);
  void access_repeated(const Visit& visit, const Run& run, uint64_t from, uint64_t to);
  /// These take the part of the run from `from` on that lies in `page`. With kByWords each lane has
  /// one word, and so has each cell.
  template <bool kByWords>
  void write(const Visit& visit, const Run& run, Page& page, uint64_t from);
  /// For reads and atomics, which others of their kind may do too.
  template <bool kByWords>
  void share(const Visit& visit, const Run& run, Page& page, uint64_t from);
  void share_with_others(const Visit& visit, Page& page, uint64_t offset, Stamp now);
  bool stands_for(const Visit& visit, const Stamp& now, const Stamp& earlier) const;
  Distance distance(const Stamp& a, const Stamp& b) const;
  void check_overflow(const Visit& visit, const Run& run, Page& page, uint64_t from);
  void check_transfers(const Visit& visit, const Run& run);
  /// The earlier one's launch if the two race, and else null.
  const Work* racing_work(const Visit& visit, uint64_t offset, Stamp now, Stamp earlier) const;
  void judge_stores(const Visit& visit, uint64_t offset, Write now, const Write& earlier);
  /// Reports the two if they race, and tells whether they do.
  bool judge(const Visit& visit, uint64_t offset, Stamp now, Stamp earlier);
  bool is_repeated_load(const Stamp& a, const Stamp& b) const;
  bool is_race_free(const Stamp& a, const Stamp& b) const;

  const Work& launch_;
  const isa::Program& program_;
  const ClusterLayout& clusters_;
  const ConcurrentLaunches& concurrent_;
  const Actor first_actor_;
  const Distance partial_sync_;
  const bool looks_back_;
  const bool repeats_loads_;
  const bool warp_is_thread_;
  const std::vector<bool>& is_run_time_library_;
  LoadedStores& loaded_stores_;
  /// Its answer, once there is one.
  const std::vector<bool>* is_loaded_store_ = nullptr;
  Findings& findings_;
};

}  // namespace warpsim::check
