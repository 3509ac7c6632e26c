#include "sim/check/access_checker.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "sim/check/padding.h"

namespace warpsim::check {
namespace {

using events::AccessKind;
using isa::Opcode;
using isa::Space;

/// Up to this extent, it is quicker to look at the marks of a whole request than at each run's.
constexpr uint64_t kShortExtent = uint64_t{kWarpSize} * kLineBytes;

/// How many of `lanes`, from the first on and without a gap, lie `step` bytes apart.
unsigned lanes_in_step(const events::AddressPattern& pattern, LaneMask lanes, uint64_t step) {
  const unsigned first = lanes.first();
  const unsigned most = std::countr_one(lanes.bits() >> first);
  if (pattern.stride) {
    return std::cmp_equal(*pattern.stride, step) ? most : 1;
  }
  unsigned count = 1;
  while (count < most && pattern.offsets[first + count] == pattern.offsets[first] + count * step) {
    ++count;
  }
  return count;
}

/// So many are kept before they are judged.
constexpr size_t kMostCopies = 1 << 14;
/// An algorithm's working memory is among the first allocations that a block stores to.
constexpr size_t kMostWorkedOn = 8;

/// Whether it may meet others of its kind without a race, whatever its word is used for.
bool is_strong(const isa::Instruction& access) {
  return access.order > isa::Order::Volatile || access.has(isa::Flag::Polls);
}

/// Whether the host may be polling for this write to memory that it can read. Ordinary results in
/// managed memory are too common to count.
bool may_be_flag(const memory::Allocation& allocation, const isa::Instruction& write,
                 uint64_t bytes) {
  return write.order == isa::Order::Volatile ||
         (write.order != isa::Order::Weak && write.scope == isa::Scope::System) ||
         (allocation.kind != memory::MemoryKind::Managed && bytes <= events::kLargestFlagBytes);
}

/// Lays out what the lanes stored, one after the other, in a Run's margins.
void gather_values(const events::Request& request, LaneMask lanes, std::byte* first) {
  const unsigned element_bytes = isa::bytes_of(request.contents->element_type());
  for (const unsigned lane : lanes) {
    for (unsigned at = 0, element = 0; at < request.bytes; at += element_bytes, ++element) {
      // What a narrow element spills is overwritten by the next.
      const uint64_t bits = request.contents->stored(lane, element);
      std::memcpy(first + size_t{lane} * request.bytes + at, &bits, sizeof bits);
    }
  }
}

}  // namespace

AccessChecker::AccessChecker(CheckedLaunch& launch, Residents& residents, UnsetValues& unset,
                             Findings& findings, LogWriter* log)
    : checker_(launch.checker),
      launch_(*launch.work),
      program_(launch.program),
      clusters_(launch.clusters),
      residents_(residents),
      unset_(unset),
      findings_(findings),
      log_(log),
      traits_(launch.traits),
      is_independent_(launch.is_independent),
      races_(launch, findings) {}

inline Stamp AccessChecker::stamp_of(isa::Pc pc, bool writes, Reach reach, bool is_async) const {
  const BlockOrder& order = residents_.order();
  const Time time = is_async ? kInFlight : order.time();
  return Stamp(order.actor(), residents_.warp_index() * kWarpSize, pc, time, writes, reach)
      .of_swap(pc < traits_.swaps_end &&
               (!writes || program_.code[pc].combine == isa::Combine::Cas));
}

bool AccessChecker::defer(const events::Request& request) {
  BlockState& block = residents_.block();
  const uint64_t extent = request.pattern.span + request.bytes;
  return request.kind == AccessKind::Load && clusters_.blocks() == 1 &&
         program_.code[request.pc].order == isa::Order::Weak && extent <= kShortExtent &&
         request.base + extent <= block.shared.bytes() &&
         block.shared.all_set(request.base, extent) &&
         block.deferred.add(request, stamp_of(request.pc, false, Reach::Nobody, false));
}

void AccessChecker::check(const events::Request& request, LaneMask lanes) {
  const isa::Instruction& instruction = program_.code[request.pc];
  const bool writes = request.kind != AccessKind::Load;
  const Stamp stamp = stamp_of(request.pc, writes,
                               is_strong(instruction) ? reach_of(instruction.scope) : Reach::Nobody,
                               writes && instruction.opcode == Opcode::AsyncCopy)
                          .of_volatile(instruction.order == isa::Order::Volatile);
  const uint64_t extent = request.pattern.span + request.bytes;
  if (std::optional<Place> place = place_of(request.space, request.base, extent, stamp)) {
    place->may_be_unset =
        place->may_be_unset && (extent > kShortExtent ||
                                !place->visit.shadow.all_set(request.base - place->start, extent));
    check_in(*place, request, lanes);
  } else {
    for (const unsigned lane : lanes) {
      if (const std::optional<Place> own =
              place_of(request.space, request.address(lane), request.bytes, stamp)) {
        check_in(*own, request, LaneMask::only(lane));
      }
    }
  }
  if (instruction.opcode == Opcode::Store && unset_.may_store_unset()) {
    unset_.store(
        request, lanes,
        [&](unsigned lane, uint64_t address, uint32_t bytes, const Provenance& provenance) {
          store_unset(request, lane, address, bytes, provenance);
        });
  }
}

/// Whether an algorithm reads memory of its own. A tile that is too large for shared memory lies in
/// global memory, and unlike an input it is written before it is read.
bool AccessChecker::is_working_memory(const Place& place, isa::Pc pc) const {
  return (is_in_algorithm(program_, pc) || is_in_algorithm(program_, program_.kernel().entry)) &&
         (place.visit.allocation == nullptr ||
          std::ranges::count(residents_.block().worked_on, place.start) != 0);
}

/// A load's values are followed to their use. Any other read is a use by itself.
void AccessChecker::find_unset(const Place& place, const events::Request& request, LaneMask lanes) {
  const isa::Instruction& instruction = program_.code[request.pc];
  const bool is_followed = instruction.opcode == Opcode::Load;
  const uint32_t bytes = is_followed ? isa::bytes_of(instruction.type) : request.bytes;
  const bool is_own =
      is_followed && instruction.order == isa::Order::Weak && is_working_memory(place, request.pc);
  const auto& provenances = residents_.block().provenances;
  for (const unsigned lane : lanes) {
    for (uint32_t offset = 0; offset < request.bytes; offset += bytes) {
      const uint64_t address = request.address(lane) + offset;
      if (place.visit.shadow.any_set(address - place.start, bytes)) {
        continue;
      }
      const auto stored = request.space == Space::Shared ? provenances.find(address / kWordBytes)
                                                         : provenances.end();
      if (stored == provenances.end() && is_own) {
        continue;
      }
      const Provenance provenance =
          stored != provenances.end()
              ? stored->second
              : Provenance{{place.visit.stamp.lanes_on(lane), request.space, address}};
      if (is_followed) {
        unset_.load(request.pc, lane, offset / bytes, provenance);
      } else {
        unset_.report(provenance.read, request.pc);
      }
    }
  }
}

/// In global memory the value is a result, unless it is a library's copy or a part of a struct.
void AccessChecker::store_unset(const events::Request& request, unsigned lane, uint64_t address,
                                uint32_t bytes, const Provenance& provenance) {
  const bool is_global = request.space == Space::Global;
  if (is_global && provenance.is_computed) {
    return unset_.report(provenance.read, request.pc);
  }
  const std::optional<Place> place =
      place_of(request.space, address, bytes, stamp_of(request.pc, true, Reach::Nobody, false));
  if (!place || (is_global && !take_turn())) {
    return;
  }
  place->visit.shadow.mark(address - place->start, bytes, false);
  if (!is_global) {
    for (uint64_t word = address / kWordBytes; word * kWordBytes < address + bytes; ++word) {
      residents_.block().provenances[word] = provenance;
    }
  } else if (!is_in_algorithm(program_, request.pc)) {
    std::vector<UnsetCopy>& copies = residents_.warp().unset.copies;
    copies.push_back({*tracked_at(address), address - place->start, bytes,
                      unset_.stamp_of(request.pc, lane), provenance.read});
    if (copies.size() == kMostCopies) {
      check_copies();
    }
  }
}

void AccessChecker::check_copies() {
  std::vector<UnsetCopy> copies = std::exchange(residents_.warp().unset.copies, {});
  if (copies.empty() || !take_turn()) {
    return;
  }
  drop_parts_of_structs(program_, copies);
  for (const UnsetCopy& copy : copies) {
    unset_.report(copy.read, copy.store.pc());
    // Whatever reads these bytes adds nothing to that finding.
    copy.target->shadow.mark(copy.offset, copy.bytes, true);
  }
}

void AccessChecker::note_working_memory(const Place& place, isa::Pc pc) {
  if (std::vector<uint64_t>& worked_on = residents_.block().worked_on;
      is_in_algorithm(program_, pc) && worked_on.size() < kMostWorkedOn &&
      std::ranges::count(worked_on, place.start) == 0) {
    worked_on.push_back(place.start);
  }
}

template <class IsSet>
bool AccessChecker::must_log(const Place& place, bool may_read_unset, IsSet is_set) {
  return log_ != nullptr && place.tracked != nullptr && !log_->keeps_turn() &&
         (!may_read_unset || is_set() || !log_->take_turn());
}

/// What earlier blocks have set stays so, and no later block's writes have reached the marks.
bool AccessChecker::is_known_set(const Place& place, const Run& run) {
  return place.visit.shadow.all_set(run.offset, run.bytes()) ||
         log_->has_set(place.start + run.offset, run.bytes());
}

void AccessChecker::log(const Place& place, const events::Request& request, LaneMask lanes) {
  // In memory, another worker may have overwritten the values by now.
  if (std::byte* const values = log_->add_request(*place.tracked, place.visit, request.bytes,
                                                  place.visit.stamp.is_plain_write())) {
    gather_values(request, lanes, values);
  }
  for_each_run(place.visit, request.pattern, lanes, request.base - place.start, request.bytes,
               [&](const Run& run) { log_run(place, run); });
}

inline void AccessChecker::log_run(const Place& place, const Run& run) {
  log_->add_run(run);
  if (place.may_be_unset && place.visit.stamp.writes()) {
    log_->note_set(place.start + run.offset, run.bytes());
  }
}

void AccessChecker::check_in(const Place& place, const events::Request& request, LaneMask lanes) {
  const Visit& visit = place.visit;
  const bool is_plain_write = visit.stamp.is_plain_write();
  if (is_plain_write && visit.allocation != nullptr) {
    note_working_memory(place, request.pc);
  }
  bool may_read_unset = place.may_be_unset && request.kind != AccessKind::Store &&
                        program_.code[request.pc].combine != isa::Combine::Exch;
  const auto is_set = [&] {
    bool all = true;
    for_each_run(visit, request.pattern, lanes, request.base - place.start, request.bytes,
                 [&](const Run& run) { all = all && is_known_set(place, run); });
    return all;
  };
  if (must_log(place, may_read_unset, is_set)) {
    return log(place, request, lanes);
  }
  // Where no lane or worker has overwritten another's, the values are in memory.
  const bool is_in_memory = visit.allocation != nullptr && log_ == nullptr &&
                            request.bytes >= kWordBytes && request.pattern.stride.value_or(0) != 0;
  std::byte* values = nullptr;
  if (is_plain_write && !is_in_memory) {
    values_.resize(
        std::max(values_.size(), size_t{kWarpSize} * request.bytes + 2 * Run::kMarginBytes));
    values = values_.data() + Run::kMarginBytes;
    gather_values(request, lanes, values);
  }
  for_each_run(visit, request.pattern, lanes, request.base - place.start, request.bytes,
               [&](Run& run) {
                 if (is_plain_write) {
                   run.values = is_in_memory ? visit.allocation->host + run.offset
                                             : values + run.first_lane * run.lane_bytes;
                 }
                 if (may_read_unset && !visit.shadow.all_set(run.offset, run.bytes())) {
                   may_read_unset = false;
                   find_unset(place, request, lanes);
                 }
                 check_run(place, run);
               });
  for (const unsigned lane : visit.stamp.time() == kInFlight ? lanes : LaneMask()) {
    residents_.warp().pending_copies.push_back(
        {&visit.shadow, request.address(lane) - place.start, request.bytes, lane});
  }
}

template <class Check>
void AccessChecker::for_each_run(const Visit& visit, const events::AddressPattern& pattern,
                                 LaneMask lanes, uint64_t offset, uint32_t lane_bytes,
                                 Check check) {
  const bool may_skip = races_.treats_lanes_alike() && !visit.stamp.is_plain_write();
  while (lanes.any()) {
    const unsigned first = lanes.first();
    Run run{first, std::has_single_bit(lane_bytes) ? lanes_in_step(pattern, lanes, lane_bytes) : 1,
            offset + pattern.offsets[first], lane_bytes};
    if (const unsigned same = run.lanes == 1 && may_skip ? lanes_in_step(pattern, lanes, 0) : 1;
        same > 2) {
      run.repeats = same - 1;
    }
    lanes -= LaneMask::below(first + run.lanes + run.repeats);
    check(run);
  }
}

void AccessChecker::check_run(const Place& place, const Run& run) {
  if (place.may_be_unset && place.visit.stamp.writes()) {
    place.visit.shadow.mark(run.offset, run.bytes(), true);
  }
  races_.access(place.visit, run);
}

void AccessChecker::check_span(const Place& place, Space space, const Run& run) {
  const Stamp stamp = place.visit.stamp.lanes_on(run.first_lane);
  const bool may_read_unset = place.may_be_unset && (!stamp.writes() || stamp.is_strong());
  const bool fits = run.lane_bytes <= LogWriter::kMostLaneBytes;
  if (must_log(place, may_read_unset || !fits, [&] { return fits && is_known_set(place, run); })) {
    if (fits) {
      log_->add_request(*place.tracked, place.visit, run.lane_bytes, false);
      log_run(place, run);
    }
    return;
  }
  if (may_read_unset && !place.visit.shadow.any_set(run.offset, run.bytes())) {
    unset_.report({stamp, space, place.start + run.offset}, stamp.pc());
  }
  check_run(place, run);
}

std::optional<PendingCopy> AccessChecker::check(const events::SpanAccess& span) {
  const isa::Instruction& instruction = program_.code[span.pc];
  const bool stores = span.kind != AccessKind::Load;
  // A copy has read its tensor map by the time that it is issued.
  const bool is_async =
      stores ? instruction.signals_mbarrier() || instruction.is_bulk_copy()
             : span.space == Space::Shared && instruction.async_group() != isa::AsyncGroup::Copies;
  const Reach reach = span.kind == AccessKind::Atomic ? reach_of(isa::Scope::Gpu) : Reach::Nobody;
  const std::optional<Place> place =
      place_of(span.space, span.address, span.bytes, stamp_of(span.pc, stores, reach, is_async));
  if (!place) {
    return std::nullopt;
  }
  const uint64_t offset = span.address - place->start;
  check_span(*place, span.space, {span.lane, 1, offset, span.bytes});
  if (!is_async) {
    return std::nullopt;
  }
  PendingCopy copy{&place->visit.shadow,      offset, span.bytes, span.lane,
                   instruction.async_group(), stores};
  if (span.space == Space::Global) {
    copy.tracked = *tracked_at(span.address);
  }
  return copy;
}

void AccessChecker::check(const events::MbarrierUse& use) {
  static constexpr std::array<std::byte, sizeof(uint64_t)> kBlank{};
  const bool initializes = program_.code[use.pc].opcode == Opcode::MbarrierInit;
  if (const std::optional<Place> place = shared_place_of(
          use.address, kBlank.size(), stamp_of(use.pc, initializes, Reach::Nobody, false))) {
    check_span(*place, Space::Shared,
               {use.lane, 1, use.address - place->start, kBlank.size(), kBlank.data()});
  }
}

void AccessChecker::complete_copy(const PendingCopy& copy, unsigned lane) {
  copy.shadow->for_each_stamp(copy.offset, copy.bytes, [&](Stamp& stamp, uint64_t) {
    if (stamp.time() == kInFlight) {
      stamp = stamp_of(stamp.pc(), stamp.writes(), stamp.reach(), false)
                  .lanes_on(lane)
                  .with_bytes(stamp.bytes());
    }
  });
}

void AccessChecker::check_guests() {
  BlockState& block = residents_.block();
  std::erase_if(block.guests, [&](const auto& guest) {
    const uint32_t warp = residents_.warp_index();
    const Stamp now(block.order.actor(), warp * kWarpSize, 0);
    return block.order.clock_of(warp).orders(guest.second, now) ||
           block.order.knows(guest.second, 0, warp, 0);
  });
  if (block.live_warps == 1) {
    for (const auto& guest : std::exchange(block.guests, {})) {
      findings_.add_visit_to_ended_block({launch_, guest.second});
    }
  }
}

void AccessChecker::note_host_flag(const memory::Allocation& allocation, const Stamp& stamp,
                                   uint64_t bytes) {
  const isa::Instruction& access = program_.code[stamp.pc()];
  if (access.has(isa::Flag::Polls) && access.is_strong_read()) {
    launch_.order->outermost().polls_host = true;
  }
  if (stamp.writes() && !has_signalled_ && may_be_flag(allocation, access, bytes)) {
    has_signalled_ = true;
    launch_.on_signal();
  }
}

std::optional<AccessChecker::Place> AccessChecker::place_of(Space space, uint64_t address,
                                                            uint64_t bytes, const Stamp& stamp) {
  if (space == Space::Shared) {
    return shared_place_of(address, bytes, stamp);
  }
  const std::shared_ptr<Tracked>* const found =
      space == Space::Global || space == Space::Constant ? tracked_at(address) : nullptr;
  if (found == nullptr ||
      bytes > (*found)->shadow.bytes() - (address - (*found)->allocation.address)) {
    return std::nullopt;
  }
  Tracked& tracked = **found;
  if (tracked.allocation.kind != memory::MemoryKind::Device) {
    note_host_flag(tracked.allocation, stamp, bytes);
  }
  const TransferLog* const transfers =
      tracked.transfers.may_race_with(launch_) ? &tracked.transfers : nullptr;
  const auto visit = [&] {
    return races_.visit(residents_.order(), stamp, tracked.shadow, &tracked.allocation, transfers);
  };
  return std::make_optional<Place>(visit, tracked.allocation.address,
                                   tracked.allocation.starts_unset, &tracked);
}

std::optional<AccessChecker::Place> AccessChecker::shared_place_of(uint64_t address, uint64_t bytes,
                                                                   const Stamp& stamp) {
  const uint32_t rank = isa::SharedLayout::rank_at(address).value_or(residents_.rank());
  const uint64_t offset = address % isa::SharedLayout::kBlockSpan;
  const uint64_t size = residents_.block().shared.bytes();
  if (rank >= clusters_.blocks() || bytes > size || offset > size - bytes) {
    return std::nullopt;
  }
  BlockState& owner = residents_.cluster().blocks[rank];
  if (owner.live_warps == 0) {
    findings_.add_visit_to_ended_block({launch_, stamp});
  } else if (rank != residents_.rank() && program_.code[stamp.pc()].unit() == isa::Unit::Memory) {
    owner.guests[stamp.actor()] = stamp;
  }
  owner.deferred.make_way(stamp, offset, bytes,
                          [&](const Stamp& reader, uint64_t from, uint32_t lane_bytes,
                              const events::AddressPattern& pattern) {
                            const Visit visit =
                                races_.visit(owner.order, reader, owner.shared, nullptr);
                            for_each_run(visit, pattern, pattern.lanes, from, lane_bytes,
                                         [&](const Run& run) { races_.access(visit, run); });
                          });
  const auto visit = [&] { return races_.visit(residents_.order(), stamp, owner.shared, nullptr); };
  return std::make_optional<Place>(visit, address - offset, true, nullptr);
}

const std::shared_ptr<Tracked>* AccessChecker::tracked_at(uint64_t address) {
  for (const std::shared_ptr<Tracked>& known : recent_) {
    if (known->holds(address, 1)) {
      return &known;
    }
  }
  const auto lock = is_independent_ ? std::unique_lock(checker_.mutex()) : Checker::Lock();
  std::shared_ptr<Tracked> tracked = checker_.tracked_at(address);
  if (!tracked) {
    return nullptr;
  }
  // Only the first to ask changes the log of transfers.
  tracked->transfers.may_race_with(launch_);
  if (tracked->allocation.from_heap) {
    return &(heap_block_ = std::move(tracked));
  }
  recent_.resize(std::min<size_t>(recent_.size(), kWarpSize));
  return &*recent_.insert(recent_.begin(), std::move(tracked));
}

}  // namespace warpsim::check
