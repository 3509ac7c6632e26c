#include "sim/check/race_finder.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "shared/support/bits.h"

namespace warpsim::check {
namespace {

/// Enough for each warp of the largest block to read a word in two places.
constexpr size_t kMostOverflowReaders = 64;

bool is_own(const Stamp& now, const Stamp& earlier) {
  return earlier.actor() == now.actor() && earlier.thread() == now.thread() &&
         earlier.time() != kInFlight;
}

/// Whether the two need a closer look, where one of them is a plain write.
inline bool concerns(const OrderedRange& ordered, const Stamp& now, const Stamp& earlier) {
  return !ordered.hides(earlier) && !is_own(now, earlier);
}

bool both_reach_all(const Stamp& a, const Stamp& b) {
  return a.reach() == Reach::All && b.reach() == Reach::All;
}

bool stores_the_same(const Write& earlier, Write now) {
  // From a bit for each byte to all of that byte's bits.
  const uint32_t common = earlier.stamp.bytes() & now.stamp.bytes();
  const uint32_t bits = (common * 0x204081 & 0x1010101) * 0xff;
  return earlier.stamp.time() != kInFlight && now.stamp.time() != kInFlight &&
         ((earlier.value ^ now.value) & bits) == 0;
}

uint64_t first_common_byte(uint64_t offset, const Stamp& a, const Stamp& b) {
  return offset - offset % kWordBytes + std::countr_zero(a.bytes() & b.bytes());
}

void add_to_overflow(const Visit& visit, uint64_t offset, Stamp reader) {
  OverflowReaders* const overflow = visit.shadow.overflow_at(offset);
  if (overflow == nullptr) {
    return;
  }
  const LaneMask lane = LaneMask::only(reader.lane());
  reader = reader.of_lane_0();
  const auto is_past = [&](const Readers& old) { return visit.ordered.hides(old.stamp); };
  if (!overflow->empty() && is_past(overflow->front())) {
    std::erase_if(*overflow, is_past);
  }
  if (overflow->size() == kMostOverflowReaders) {
    return;
  }
  for (auto known = overflow->rbegin(); known != overflow->rend(); ++known) {
    const Stamp& stamp = known->stamp;
    if (is_own(reader, stamp) && stamp.bytes() == reader.bytes()) {
      if (stamp.time() == reader.time() &&
          (stamp.pc() == reader.pc() || known->lanes.covers(lane))) {
        known->lanes |= lane;
        return;
      }
      known->lanes -= stamp.time() < reader.time() ? lane : LaneMask();
    }
  }
  std::erase_if(*overflow, [](const Readers& old) { return old.lanes.empty(); });
  overflow->push_back({reader, lane});
}

uint64_t page_end(uint64_t offset) { return offset + Page::kBytes - offset % Page::kBytes; }

/// Besides a loop's polling, trying a lock and an atomic load make a word a flag. On a flag,
/// volatile accesses do not race.
bool polls(const isa::Instruction& access) {
  return access.has(isa::Flag::Polls) || access.combine == isa::Combine::Cas ||
         access.combine == isa::Combine::Exch ||
         (access.opcode == isa::Opcode::Load && access.order > isa::Order::Volatile);
}

size_t word_in_page(uint64_t offset) { return offset % Page::kBytes / kWordBytes; }

void mark_flags(const Visit& visit, const Run& run, Page& page, uint64_t from) {
  if (page.latest_poller < visit.ordered.first) {
    page.flags.reset();
  }
  page.latest_poller = std::max(page.latest_poller, visit.ordered.own);
  for (uint64_t at = from; at < std::min(run.offset + run.bytes(), page_end(from));
       at += kWordBytes) {
    page.flags.set(word_in_page(at));
  }
}

bool is_flag(const Visit& visit, uint64_t offset) {
  const Page& page = visit.shadow.page_at(offset);
  return page.latest_poller >= visit.ordered.first && page.flags[word_in_page(offset)];
}

/// The part of a run that lies in one page, whose cells each belong to one lane.
template <bool kByWords>
class Piece {
 public:
  Piece(const Visit& visit, const Run& run, const Page& page, uint64_t from)
      : end_(std::min(run.offset + run.bytes(), page_end(from))),
        run_offset_(run.offset),
        values_(run.values),
        cell_shift_(kByWords ? kWordShift : page.cell_shift),
        lane_shift_(kByWords ? kWordShift : std::bit_width(run.lane_bytes - 1)),
        first_(visit.stamp.lanes_on(run.first_lane)) {}

  uint64_t end() const { return end_; }
  unsigned step() const { return 1U << cell_shift_; }
  size_t cell_at(uint64_t offset) const { return offset % Page::kBytes >> cell_shift_; }

  Stamp stamp_at(uint64_t offset) const {
    return first_.lanes_on((offset - run_offset_) >> lane_shift_)
        .with_bytes(((1U << step()) - 1) << byte_in_word(offset));
  }

  uint32_t value_at(uint64_t offset) const {
    if (values_ == nullptr) {
      // Each thread's count as its own.
      return ((uint64_t{first_.actor()} << 16) + first_.thread()) * kGoldenRatio >> 32;
    }
    uint32_t word = 0;
    std::memcpy(&word, values_ + (offset - run_offset_) - byte_in_word(offset), sizeof word);
    return word;
  }

 private:
  static unsigned byte_in_word(uint64_t offset) { return kByWords ? 0 : offset % kWordBytes; }

  const uint64_t end_;
  const uint64_t run_offset_;
  const std::byte* const values_;
  const unsigned cell_shift_;
  const unsigned lane_shift_;
  const Stamp first_;
};

/// Gives a test of a cell: whether it has such accesses of two blocks, from `first` on.
template <class IsSuch>
auto has_two_blocks(const Page& page, Actor first, IsSuch is_such) {
  return [=, older = page.older.data(), newer = page.newer.data()](size_t cell) {
    const Stamp& one = older[cell];
    const Stamp& other = newer[cell];
    return one.actor() != other.actor() && std::min(one.actor(), other.actor()) >= first &&
           is_such(one) && is_such(other);
  };
}

template <class Cell>
void prefetch(const Plane<Cell>& plane, size_t first, size_t count) {
  constexpr size_t kCellsInCacheLine = 64 / sizeof(Cell);
  for (size_t cell = first; cell < std::min(first + count, plane.size());
       cell += kCellsInCacheLine) {
    __builtin_prefetch(&plane[cell]);
  }
}

/// The next warp mostly goes on where a whole one ends, and a large shadow is in no cache.
void prefetch_after(const Visit& visit, const Run& run, const Page& page) {
  const uint64_t next = run.offset + run.bytes();
  if (visit.allocation != nullptr && run.lanes == kWarpSize && next % Page::kBytes != 0) {
    if (visit.stamp.writes()) {
      prefetch(page.writes, page.cell_at(next), kWarpSize);
    } else {
      prefetch(page.older, page.cell_at(next), kWarpSize);
    }
  }
}

}  // namespace

RaceFinder::RaceFinder(CheckedLaunch& launch, Findings& findings)
    : launch_(*launch.work),
      program_(launch.program),
      clusters_(launch.clusters),
      concurrent_(*launch.concurrent),
      first_actor_(concurrent_.first_actor()),
      partial_sync_(launch.traits.partial_sync),
      looks_back_(launch.traits.looks_back),
      repeats_loads_(launch.traits.repeats_loads),
      warp_is_thread_(launch.traits.warp_is_thread),
      is_run_time_library_(launch.traits.is_run_time_library),
      loaded_stores_(launch.loaded_stores),
      findings_(findings) {}

/// Two of the lanes that have one address stand for all, unless there is something to count.
void RaceFinder::access_repeated(const Visit& visit, const Run& run, uint64_t from, uint64_t to) {
  const uint64_t found_before = findings_.occurrences();
  Run lane = run;
  for (unsigned done = 0; done <= run.repeats; ++done, ++lane.first_lane) {
    if (done == 2 && findings_.occurrences() == found_before) {
      return;
    }
    access_once(visit, lane, from, to);
  }
}

void RaceFinder::access_once(const Visit& visit, const Run& run, uint64_t from, uint64_t to) {
  const unsigned alignment = std::countr_zero(run.offset | run.lane_bytes);
  for (uint64_t at = from; at < to; at = page_end(at)) {
    Page& page = visit.shadow.page_at(at);
    if (alignment < page.cell_shift) {
      page.refine(alignment);
    }
    prefetch_after(visit, run, page);
    if (visit.stamp.is_strong() && polls(program_.code[visit.stamp.pc()])) {
      mark_flags(visit, run, page, at);
    }
    const bool by_words = run.lane_bytes == kWordBytes && page.cell_shift == kWordShift;
    if (visit.stamp.is_plain_write()) {
      by_words ? write<true>(visit, run, page, at) : write<false>(visit, run, page, at);
    } else {
      by_words ? share<true>(visit, run, page, at) : share<false>(visit, run, page, at);
    }
    if (visit.stamp.writes() && !page.overflow_table.empty()) {
      check_overflow(visit, run, page, at);
    }
  }
  if (visit.transfers != nullptr && to == run.offset + run.bytes()) {
    check_transfers(visit, run);
  }
}

template <bool kByWords>
void RaceFinder::write(const Visit& visit, const Run& run, Page& page, uint64_t from) {
  const Piece<kByWords> piece(visit, run, page, from);
  const OrderedRange ordered = visit.ordered;
  if (page.writes.empty()) {
    page.writes.resize(page.cells());
  }
  page.latest_writer = std::max(page.latest_writer, ordered.own);
  Write* last = &page.writes[piece.cell_at(from)];
  for (uint64_t at = from; at < piece.end(); at += piece.step(), ++last) {
    const Write now{piece.stamp_at(at), piece.value_at(at)};
    if (concerns(ordered, now.stamp, last->stamp)) {
      judge_stores(visit, at, now, *last);
    }
    *last = now;
  }
  for (Plane<Stamp>* plane : {&page.older, &page.newer}) {
    if (plane->empty()) {
      return;
    }
    Stamp* earlier = &(*plane)[piece.cell_at(from)];
    for (uint64_t at = from; at < piece.end(); at += piece.step(), ++earlier) {
      if (concerns(ordered, piece.stamp_at(at), *earlier)) {
        judge(visit, at, piece.stamp_at(at), *earlier);
      }
      *earlier = {};
    }
  }
}

template <bool kByWords>
void RaceFinder::share(const Visit& visit, const Run& run, Page& page, uint64_t from) {
  const Piece<kByWords> piece(visit, run, page, from);
  const OrderedRange ordered = visit.ordered;
  if (page.latest_writer >= ordered.first) {
    const Write* const writes = page.writes.data();
    for (uint64_t at = from; at < piece.end(); at += piece.step()) {
      const Stamp& last = writes[piece.cell_at(at)].stamp;
      if (concerns(ordered, piece.stamp_at(at), last)) {
        judge(visit, at, piece.stamp_at(at), last);
      }
    }
  }
  if (page.older.empty()) {
    page.older.resize(page.cells());
  }
  const auto record_unless = [&](auto is_needless) {
    Stamp* const older = page.older.data();
    size_t cell = piece.cell_at(from);
    for (uint64_t at = from; at < piece.end(); at += piece.step(), ++cell) {
      if (is_needless(cell)) {
        continue;
      }
      if (ordered.hides(older[cell]) && (page.newer.empty() || ordered.hides(page.newer[cell]))) {
        older[cell] = piece.stamp_at(at);
      } else {
        share_with_others(visit, page, at, piece.stamp_at(at));
      }
    }
  };
  // Where nothing orders blocks, what races with this races with one of two blocks that did alike.
  const bool two_blocks_suffice = visit.allocation != nullptr && partial_sync_ < Distance::Block &&
                                  concurrent_.empty() && !page.newer.empty();
  if (two_blocks_suffice && !visit.stamp.writes()) {
    record_unless(has_two_blocks(
        page, ordered.first, [](const Stamp& one) { return !one.writes() && !one.is_strong(); }));
  } else if (two_blocks_suffice && visit.stamp.reach() == Reach::All) {
    record_unless(has_two_blocks(page, ordered.first, [pc = visit.stamp.pc()](const Stamp& one) {
      return one.pc() == pc && one.writes() && one.reach() == Reach::All;
    }));
  } else {
    record_unless([](size_t /*cell*/) { return false; });
  }
}

/// Whether every later access that races with `earlier` also races with `now`.
inline bool RaceFinder::stands_for(const Visit& visit, const Stamp& now,
                                   const Stamp& earlier) const {
  if (earlier.actor() == now.actor() && earlier.warp() == now.warp() &&
      (now.writes() || !earlier.writes()) && earlier.reach() >= now.reach() &&
      earlier.time() <= now.time() &&
      (earlier.lane() == now.lane() || earlier.time() < visit.clock.sync_time)) {
    return true;
  }
  return visit.ordered.hides(earlier) || (earlier.actor() < launch_.first_actor &&
                                          concurrent_.launch_of(earlier.actor()) == nullptr);
}

inline Distance RaceFinder::distance(const Stamp& a, const Stamp& b) const {
  return (a.actor() < launch_.first_actor) == (b.actor() < launch_.first_actor)
             ? distance_between(a, b)
             : Distance::Launch;
}

[[gnu::always_inline]] inline void RaceFinder::share_with_others(const Visit& visit, Page& page,
                                                                 uint64_t offset, Stamp now) {
  const auto check_against = [&](const Stamp& other) {
    if ((other.writes() || now.writes()) && !both_reach_all(other, now) &&
        concerns(visit.ordered, now, other)) {
      judge(visit, offset, now, other);
    }
  };
  const size_t cell = page.cell_at(offset);
  Stamp& older = page.older[cell];
  check_against(older);
  if (!page.newer.empty()) {
    check_against(page.newer[cell]);
  }
  if (stands_for(visit, now, older)) {
    older = now;
    return;
  }
  if (page.newer.empty()) {
    page.newer.resize(page.cells());
  }
  Stamp& newer = page.newer[cell];
  if (!stands_for(visit, now, newer)) {
    // A read cannot stand for an atomic, nor the reverse, nor either for a copy in flight.
    bool drops_older = distance(newer, now) >= distance(older, newer);
    if (older.writes() != newer.writes()) {
      drops_older = older.writes() == now.writes();
    }
    drops_older = older.time() != kInFlight && (drops_older || newer.time() == kInFlight);
    const Stamp dropped = drops_older ? std::exchange(older, newer) : newer;
    if (partial_sync_ != Distance::None && !dropped.writes() && dropped.time() != kInFlight &&
        distance(older, now) <= partial_sync_) {
      add_to_overflow(visit, offset, dropped);
    }
  }
  newer = now;
}

void RaceFinder::check_overflow(const Visit& visit, const Run& run, Page& page, uint64_t from) {
  const Piece<false> piece(visit, run, page, from);
  // The same readers come up word after word. Those of other warps are ordered with all the lanes
  // that write, or with none.
  Lanes<Readers> cleared{};
  for (uint64_t at = from; at < piece.end(); at += piece.step()) {
    const Stamp now = piece.stamp_at(at);
    OverflowReaders& overflow = *visit.shadow.overflow_at(at);
    for (Readers& readers : overflow) {
      Stamp& stamp = readers.stamp;
      if (visit.ordered.hides(stamp) || (stamp.bytes() & now.bytes()) == 0 ||
          both_reach_all(stamp, now)) {
        continue;
      }
      Readers& known = cleared[stamp.warp()];
      if (known.stamp.actor() != stamp.actor() || known.stamp.time() != stamp.time()) {
        known = {stamp};
      }
      for (const unsigned lane : readers.lanes - known.lanes) {
        const Stamp reader = stamp.lanes_on(lane);
        if (!is_own(now, reader) && !judge(visit, at, now, reader) && reader.warp() != now.warp()) {
          known.lanes |= LaneMask::only(lane);
        }
      }
      stamp = now.is_strong() ? stamp : stamp.with_bytes(stamp.bytes() & ~now.bytes());
    }
    std::erase_if(overflow, [](const Readers& readers) { return readers.stamp.bytes() == 0; });
  }
}

/// Of a load and a store in place. Were the reader no spare thread, it would store there too, and
/// those two stores are judged. Only in one warp could they agree by both missing the other.
bool RaceFinder::is_repeated_load(const Stamp& a, const Stamp& b) const {
  if (!repeats_loads_ || a.actor() != b.actor() || a.writes() == b.writes()) {
    return false;
  }
  const isa::Instruction& load = program_.code[(a.writes() ? b : a).pc()];
  const isa::Instruction& store = program_.code[(a.writes() ? a : b).pc()];
  return load.opcode == isa::Opcode::Load && store.opcode == isa::Opcode::Store &&
         store.space == isa::Space::Global && store.guard.present() &&
         load.spelled_address() == store.spelled_address() &&
         (a.warp() != b.warp() ||
          program_.uniformity_of(store.sources[0]) == isa::Uniformity::Uniform);
}

bool RaceFinder::is_race_free(const Stamp& a, const Stamp& b) const {
  if (warp_is_thread_ &&
      (is_run_time_library_[a.pc()] || (a.actor() == b.actor() && a.warp() == b.warp()) ||
       (launch_.has(b.actor()) && is_run_time_library_[b.pc()]))) {
    return true;
  }
  switch (std::min(a.reach(), b.reach())) {
    case Reach::Nobody: {
      // A guess that another thread has made stale only costs a retry.
      if ((a.is_of_swap() && b.is_of_swap()) || is_repeated_load(a, b)) {
        return true;
      }
      // In place, such a block overwrites what earlier ones have read. It learns where to write
      // only from their sums, and the libraries rely on that in place of a fence.
      if (looks_back_ && a.writes() != b.writes() && a.actor() != b.actor() &&
          launch_.has(b.actor())) {
        return true;
      }
      // A tensor core's loads and stores are the whole warp's, whichever lane moves the bytes.
      const auto is_matrix = [&](const Stamp& one) {
        return program_.code[one.pc()].unit() == isa::Unit::Matrix;
      };
      return a.actor() == b.actor() && a.warp() == b.warp() && is_matrix(a) && is_matrix(b);
    }
    case Reach::Block:
      return a.actor() == b.actor();
    case Reach::Cluster:
      return launch_.has(b.actor()) &&
             clusters_.position_of(a.actor()).cluster == clusters_.position_of(b.actor()).cluster;
    default:
      return true;
  }
}

const Work* RaceFinder::racing_work(const Visit& visit, uint64_t offset, Stamp now,
                                    Stamp earlier) const {
  const Work* work =
      launch_.has(earlier.actor()) ? &launch_ : concurrent_.launch_of(earlier.actor());
  const bool has_volatile =
      now.may_signal() && earlier.may_signal() && !(now.is_strong() && earlier.is_strong());
  const uint64_t word =
      (visit.allocation != nullptr ? visit.allocation->address : 0) + offset - offset % kWordBytes;
  if ((now.bytes() & earlier.bytes()) == 0 || work == nullptr || is_race_free(now, earlier) ||
      (has_volatile && is_flag(visit, offset)) || visit.clock.orders(earlier, now) ||
      (visit.block != nullptr && visit.block->knows(earlier, word, now.warp(), now.lane()))) {
    return nullptr;
  }
  return work;
}

bool RaceFinder::judge(const Visit& visit, uint64_t offset, Stamp now, Stamp earlier) {
  const Work* const work = racing_work(visit, offset, now, earlier);
  if (work != nullptr) {
    findings_.add_race({launch_, now}, {*work, earlier}, [&] {
      return named_byte_of(visit, first_common_byte(offset, now, earlier));
    });
  }
  return work != nullptr;
}

/// Whether equal values excuse the two is known only when the launch has ended.
void RaceFinder::judge_stores(const Visit& visit, uint64_t offset, Write now,
                              const Write& earlier) {
  const bool is_same = stores_the_same(earlier, now);
  if ((!is_same && !judge(visit, offset, now.stamp, earlier.stamp)) ||
      !launch_.has(earlier.stamp.actor())) {
    return;
  }
  if (is_loaded_store_ == nullptr) {
    is_loaded_store_ = &loaded_stores_.by_pc();
  }
  if (((*is_loaded_store_)[now.stamp.pc()] || (*is_loaded_store_)[earlier.stamp.pc()]) &&
      (!is_same || racing_work(visit, offset, now.stamp, earlier.stamp) != nullptr)) {
    findings_.add_store_pair({launch_, now.stamp}, {launch_, earlier.stamp}, [&] {
      return named_byte_of(visit, first_common_byte(offset, now.stamp, earlier.stamp));
    });
  }
}

void RaceFinder::check_transfers(const Visit& visit, const Run& run) {
  visit.transfers->find_races(launch_, run.offset, run.bytes(), visit.stamp.writes(),
                              [&](const Work& transfer, bool writes, uint64_t offset) {
                                const unsigned lane =
                                    run.first_lane + (offset - run.offset) / run.lane_bytes;
                                findings_.add_race({launch_, visit.stamp.lanes_on(lane)},
                                                   {transfer, Stamp::of_transfer(writes)},
                                                   [&] { return named_byte_of(visit, offset); });
                              });
}

NamedByte RaceFinder::named_byte_of(const Visit& visit, uint64_t offset) const {
  return visit.allocation != nullptr ? NamedByte{visit.allocation->label, offset}
                                     : named_shared_byte(program_.shared, offset);
}

}  // namespace warpsim::check
