// cp.async, and the mbarriers and groups that track copies. A copy is done as it is issued, which a
// program that waits as it must cannot tell. Observers are called for the waits. An operand whose
// effect PTX leaves undefined is noted, and the kernel goes on.
#include <algorithm>
#include <bit>
#include <cstring>

#include "shared/support/bits.h"
#include "sim/exec/context.h"
#include "sim/exec/ops/handlers.h"
#include "sim/exec/ops/mbarrier.h"
#include "sim/exec/ops/raw_access.h"

namespace warpsim::exec {
namespace {

using events::AccessKind;
using events::WarpObserver;
using isa::Opcode;
using isa::Space;

constexpr uint64_t kMostArrivals = (1 << 20) - 1;

/// A source that may be left out.
uint64_t source_or(const Context& context, const Step& step, size_t index, unsigned lane,
                   uint64_t absent) {
  const std::vector<isa::Operand>& sources = step.instruction->sources;
  return index < sources.size() ? context.registers.lane(sources[index], lane) : absent;
}

/// Of the mbarrier that the first source points to.
template <class Change>
Mbarrier update(Context& context, const Step& step, unsigned lane, Change change) {
  return update_mbarrier(context, step.pc, lane, step.instruction->space,
                         address_in(context, step, 0, lane), change);
}

void initialize(Context& context, const Step& step, LaneMask lanes) {
  for (const unsigned lane : lanes) {
    const uint64_t count = source_or(context, step, 1, lane, 1);
    if (count == 0 || count > kMostArrivals) {
      note_survived(context, step.pc, lane, DiagnosticKind::Sync,
                    "An mbarrier cannot count " + std::to_string(count) + " arrivals.",
                    "Give it the number of threads that arrive, from 1 to 1,048,575.");
    }
    update(context, step, lane, [&](Mbarrier& barrier) { barrier = {count, count, 0, 0}; });
  }
}

template <int kSign>
void count_bytes(Context& context, const Step& step, LaneMask lanes) {
  for (const unsigned lane : lanes) {
    const auto bytes = static_cast<int64_t>(source_or(context, step, 1, lane, 0));
    update(context, step, lane, [&](Mbarrier& barrier) { barrier.bytes += kSign * bytes; });
  }
}

/// The result, which a later wait is given, is the state before the arrival.
void arrive(Context& context, const Step& step, LaneMask lanes) {
  const bool expects = step.instruction->has(isa::Flag::ExpectBytes);
  context.registers.set_lanes(step.result, lanes, [&](unsigned lane) {
    const uint64_t operand = source_or(context, step, 1, lane, 1);
    const uint64_t count = expects ? 1 : operand;
    return std::bit_cast<uint64_t>(update(context, step, lane, [&](Mbarrier& barrier) {
      if (count > barrier.pending && barrier.expected != 0) {
        note_survived(context, step.pc, lane, DiagnosticKind::Sync,
                      "More arrive at this mbarrier than its phase still waits for.",
                      "Initialize it with the number of arrivals that each phase has.");
      }
      barrier.bytes += expects ? static_cast<int64_t>(operand) : 0;
      barrier.expected -= step.instruction->opcode == Opcode::MbarrierDrop ? count : 0;
      barrier.pending -= count;
      if (step.instruction->has(isa::Flag::NoComplete) && barrier.pending == 0 &&
          barrier.bytes == 0) {
        note_survived(context, step.pc, lane, DiagnosticKind::Sync,
                      "This arrival says .noComplete, but completes the mbarrier's phase.",
                      "Leave .noComplete out, or let another arrival come last.");
      }
    }));
  });
}

/// The thread's copies are done, so they arrive at once. Without .noinc, they also add themselves.
void arrive_after_copies(Context& context, const Step& step, LaneMask lanes) {
  const uint64_t count = step.instruction->has(isa::Flag::NoIncrement) ? 1 : 0;
  for (const unsigned lane : lanes) {
    update(context, step, lane, [&](Mbarrier& barrier) { barrier.pending -= count; });
  }
}

void test_phase(Context& context, const Step& step, LaneMask lanes) {
  const bool by_parity = step.instruction->opcode == Opcode::MbarrierTestParity;
  uint64_t digest = step.pc;
  uint64_t last_address = 0;
  Located place;
  context.registers.set_lanes(step.result, lanes, [&](unsigned lane) {
    const uint64_t address = address_in(context, step, 0, lane);
    if (place.host == nullptr || address != last_address) {
      place = locate_span(context, step.pc, lane, AccessKind::Load,
                          {step.instruction->space, address, sizeof(Mbarrier), sizeof(Mbarrier)});
      last_address = address;
    }
    uint64_t bits = 0;
    if (place.host != nullptr) {
      std::memcpy(&bits, place.host, sizeof bits);
    }
    digest = (digest ^ bits ^ address) * kGoldenRatio;
    const uint64_t awaited = source_or(context, step, 1, lane, 0);
    const bool is_over = std::bit_cast<Mbarrier>(bits).parity !=
                         (by_parity ? awaited & 1 : std::bit_cast<Mbarrier>(awaited).parity);
    if (is_over) {
      context.sync_observers.raise(&WarpObserver::on_mbarrier,
                                   events::MbarrierUse{step.pc, lane, place.address});
    }
    return is_over ? 1U : 0U;
  });
  context.progressed |= context.warp->poll_watch.record_read(digest);
}

void pending_count(Context& context, const Step& step, LaneMask lanes) {
  context.registers.set_lanes(step.result, lanes, [&](unsigned lane) -> uint64_t {
    return std::bit_cast<Mbarrier>(source_or(context, step, 0, lane, 0)).pending;
  });
}

/// The last source is how many of the bytes to read, or a predicate that says to read none. Gives
/// the lanes that read them all, and the values of the others.
LaneMask read_parts(Context& context, const Step& step, LaneMask lanes, const Lanes<uint64_t>& from,
                    uint32_t bytes, RawValues& values) {
  const Location last = context.code.layout.locate(step.instruction->sources.back());
  LaneMask whole;
  for (const unsigned lane : lanes) {
    const uint64_t operand = context.registers.lane(last, lane);
    const uint64_t read = last.storage == isa::Storage::Predicate ? (1 - operand) * bytes : operand;
    if (read >= bytes) {
      whole |= LaneMask::only(lane);
      continue;
    }
    values[lane] = {};
    if (read > 0) {
      const Located part = locate_span(context, step.pc, lane, AccessKind::Load,
                                       {Space::Global, from[lane], read, bytes});
      std::copy_n(part.host, part.host != nullptr ? read : 0, values[lane].data());
      context.sync_observers.raise(
          &WarpObserver::on_span,
          events::SpanAccess{step.pc, lane, AccessKind::Load, part.space, part.address, read});
    }
  }
  return whole;
}

template <bool kMayReadLess>
void copy_pieces(Context& context, const Step& step, LaneMask lanes) {
  const auto bytes = static_cast<uint32_t>(context.registers.lane(step.sources[2], lanes.first()));
  if (bytes != 4 && bytes != 8 && bytes != 16) {
    throw unsupported_fault(context, step.pc, lanes.first(),
                            "cp.async of other than 4, 8 or 16 bytes");
  }
  const Lanes<uint64_t> to = addresses_in(context, step, 0);
  const Lanes<uint64_t> from = addresses_in(context, step, 1);
  alignas(kVectorAlignment) RawValues values;
  const LaneMask whole =
      kMayReadLess ? read_parts(context, step, lanes, from, bytes, values) : lanes;
  move_raw(context, step, {AccessKind::Load, Space::Global, from, whole, bytes, 0}, values);
  move_raw(context, step, {AccessKind::Store, Space::Shared, to, lanes, bytes, 1}, values);
}

/// Commits and waits.
void notify_group(Context& context, const Step& step, LaneMask lanes) {
  if (context.sync_observers.empty()) {
    return;
  }
  context.sync_observers.raise(
      &WarpObserver::on_copy_group, step.pc, lanes,
      static_cast<uint32_t>(source_or(context, step, 0, lanes.first(), 0)));
}

}  // namespace

Handler transfer_handler(const isa::Instruction& instruction) {
  // clang-format off
  switch (instruction.opcode) {
    case Opcode::AsyncCopy:          return instruction.sources.size() > 3 ? copy_pieces<true> : copy_pieces<false>;
    case Opcode::AsyncArrive:        return arrive_after_copies;
    case Opcode::WarpgroupCommit:
    case Opcode::AsyncCommit:
    case Opcode::AsyncWait:
    case Opcode::AsyncWaitAll:
    case Opcode::BulkCommit:
    case Opcode::BulkWait:           return notify_group;
    case Opcode::MbarrierInit:
    case Opcode::MbarrierInvalidate: return initialize;
    case Opcode::MbarrierExpect:     return count_bytes<1>;
    case Opcode::MbarrierComplete:   return count_bytes<-1>;
    case Opcode::MbarrierArrive:
    case Opcode::MbarrierDrop:       return arrive;
    case Opcode::MbarrierTest:
    case Opcode::MbarrierTestParity: return test_phase;
    case Opcode::MbarrierPending:    return pending_count;
    default:                         return nullptr;
  }
  // clang-format on
}

}  // namespace warpsim::exec
