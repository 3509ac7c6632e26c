// Holds each access of a launch against what the shadow remembers, and puts it there.
#pragma once

#include <vector>

#include "sim/check/checker.h"

namespace warpsim::check {

/// The lanes of one instruction, accessing one allocation or one block's shared memory.
struct Visit {
  const BlockOrder& block;
  /// With the thread of the warp's lane 0.
  Stamp stamp;
  Shadow& shadow;
  /// Null for shared memory.
  const memory::Allocation* allocation;
};

class RaceFinder {
 public:
  RaceFinder(const Command& launch, const isa::Program& program, Dim3 cluster,
             std::vector<CommandPtr> unordered, Findings& findings);

  /// The block's cluster and its rank there.
  std::pair<uint64_t, uint32_t> place_of(Actor actor) const;

  /// One lane's access of `bytes` from `offset`. `value` gives the word at a byte of the access,
  /// for a plain write.
  template <class Value>
  void access(const Visit& visit, unsigned lane, uint64_t offset, uint64_t bytes, Value value) {
    Stamp stamp = visit.stamp;
    stamp.thread += lane;
    for (uint64_t at = offset, end = offset + bytes; at < end; at += kWordBytes - at % kWordBytes) {
      stamp.bytes = byte_mask(at, end - at);
      if (stamp.writes != 0 && !stamp.is_strong()) {
        write(visit, at / kWordBytes, {stamp, value(at - offset) << (8 * (at % kWordBytes))});
      } else {
        share(visit, at / kWordBytes, stamp);
      }
    }
  }

  /// Holds an access in global memory against the copies and fills that it is not ordered with.
  void meet_transfers(const Visit& visit, unsigned lane, uint64_t address, uint64_t bytes);
  bool has_transfers_to_meet() const { return !transfers_.empty(); }

  Spot spot_of(const Visit& visit, uint64_t offset) const;

 private:
  /// The quick answer for nearly all accesses: there was none, or none that could matter.
  bool is_settled(const Visit& visit, const Stamp& earlier) const {
    return earlier.actor < first_unsettled_ ||
           (earlier.actor == visit.stamp.actor
                ? earlier.time < visit.block.barrier_time()
                : visit.allocation == nullptr && cluster_.volume() == 1);
  }

  void write(const Visit& visit, uint64_t word, const Write& now) {
    Write& last = visit.shadow.write(word);
    if (!is_settled(visit, last.stamp) && !stores_the_same(last, now)) {
      judge(visit, word, now.stamp, last.stamp);
    }
    last = now;
    if (Stamp& older = visit.shadow.older(word); older.actor != 0) {
      forget(visit, word, now.stamp, older);
      if (Stamp& newer = visit.shadow.newer(word); newer.actor != 0) {
        forget(visit, word, now.stamp, newer);
      }
    }
  }

  /// For a read or an atomic, which others of its kind may do too.
  void share(const Visit& visit, uint64_t word, const Stamp& now) {
    if (const Stamp& last = visit.shadow.write(word).stamp; !is_settled(visit, last)) {
      judge(visit, word, now, last);
    }
    Stamp& older = visit.shadow.older(word);
    if (is_settled(visit, older)) {
      older = now;
      return;
    }
    Stamp& newer = visit.shadow.newer(word);
    for (const Stamp* other : {&older, &newer}) {
      if ((other->writes | now.writes) != 0 && (other->reach & now.reach) != kAll &&
          !is_settled(visit, *other)) {
        judge(visit, word, now, *other);
      }
    }
    const bool is_own =
        older.actor == now.actor && older.thread == now.thread && older.writes <= now.writes;
    (is_own ? older : newer) = now;
  }

  void forget(const Visit& visit, uint64_t word, const Stamp& now, Stamp& earlier) {
    if (!is_settled(visit, earlier)) {
      judge(visit, word, now, earlier);
    }
    earlier.bytes &= ~now.bytes;
  }

  static bool stores_the_same(const Write& earlier, const Write& now);
  void judge(const Visit& visit, uint64_t word, const Stamp& now, const Stamp& earlier);
  bool may_meet(const Stamp& a, const Stamp& b) const;

  static constexpr auto kAll = static_cast<uint32_t>(Reach::All);

  const Command& launch_;
  const isa::Program& program_;
  const Dim3 cluster_;
  std::vector<CommandPtr> launches_;
  std::vector<CommandPtr> transfers_;
  Actor first_unsettled_;
  Findings& findings_;
};

}  // namespace warpsim::check
