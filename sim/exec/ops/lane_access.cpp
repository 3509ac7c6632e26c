#include "sim/exec/ops/lane_access.h"

#include <algorithm>
#include <atomic>
#include <type_traits>
#include <utility>

#include "shared/support/bits.h"
#include "sim/exec/bad_access.h"
#include "sim/exec/ops/handlers.h"
#include "sim/exec/ops/raw_access.h"
#include "sim/exec/request_sampling.h"

namespace warpsim::exec {
namespace {

using events::AccessKind;
using isa::Instruction;
using isa::Space;

/// What an atomic found in memory, for each element and lane.
template <class T>
class AtomicContents final : public events::RequestContents {
 public:
  AtomicContents(const Context& context, const Step& step) : operands_(context, step) {}

  Lanes<T>& olds(size_t element) { return olds_[element]; }

  const Instruction& instruction() const override { return operands_.instruction(); }
  uint64_t loaded(unsigned lane, unsigned element) const override { return olds_[element][lane]; }
  /// A compare-and-swap's operand is the value that it would store, which comes last.
  uint64_t stored(unsigned lane, unsigned element) const override {
    const bool swaps = instruction().combine == isa::Combine::Cas;
    return operands_.stored(lane, (swaps ? instruction().elements : 0) + element);
  }

 private:
  static constexpr size_t kMostElements = 8;

  RegisterContents operands_;
  std::array<Lanes<T>, kMostElements> olds_;
};

/// A narrow value has other bits above it in its register.
uint64_t element_in(const Registers& registers, isa::Operand operand, unsigned lane,
                    isa::Type type) {
  return zero_extend(registers.lane(operand, lane), isa::bits_of(type));
}

bool is_unshared(Space space) { return space == Space::Shared || is_stack(space); }

/// Makes the site's region the one that holds all of the access, if there is one.
bool find_common_region(const Context& context, const Access& access, AccessKind kind) {
  Region& region = access.site.region;
  // A stack's size changes with every call, so it is looked up afresh.
  if (is_stack(region.space) || !access.within(region)) {
    const std::optional<Region> found = find_region(context, access.space, access.base);
    region = found && found->allows(kind) ? *found : Region{};
    access.site.repeated_phase = AccessSite::kNoPhase;
  }
  return access.within(region);
}

void show(const Context& context, const events::Request& request) {
  if (context.sampler != nullptr && request.space == Space::Global) {
    sample_request(context, request);
  }
  context.observers_of(request.space).raise(&events::WarpObserver::on_request, request);
}

/// Calls the observers for an access whose lanes went to several regions, or to none.
void notify_by_space(Context& context, const Access& access, AccessKind kind,
                     const events::RequestContents& contents) {
  for (const Space space : {Space::Global, Space::Constant, Space::Shared, Space::Local}) {
    Lanes<uint64_t> addresses{};
    LaneMask lanes;
    for (const unsigned lane : access.site.pattern.lanes) {
      const Resolved hit =
          resolve(context, access.space, access.base + access.site.pattern.offsets[lane]);
      if (hit.space == space) {
        addresses[lane] = hit.address;
        lanes |= LaneMask::only(lane);
      }
    }
    if (lanes.any()) {
      AccessSite part;
      context.sites.learn(part, addresses.data(), lanes, access.bytes);
      const uint64_t base = addresses[lanes.first()] - part.pattern.offsets[lanes.first()];
      const events::Request request{access.step.pc, kind,         space,    access.bytes,
                                    base,           part.pattern, &contents};
      if (context.counter != nullptr) {
        context.counter->count(request, context.warp_id());
        access.site.repeated_phase = AccessSite::kNoPhase;
      }
      show(context, request);
    }
  }
}

BadAccess bad_access(const Context& context, const Access& access, AccessKind kind, unsigned lane,
                     uint64_t address) {
  const Resolved hit = resolve(context, access.space, address);
  return {access.step.pc, lane, kind, hit.space, hit.address, access.bytes};
}

/// An atomic on a byte or a half is made of accesses to the word around it: atomic ones, and a
/// plain read for a compare-and-swap's first guess.
bool may_serve_small_atomic(const Context& context, const Access& access, AccessKind kind) {
  return access.bytes <= sizeof(uint32_t) && kind != AccessKind::Store &&
         (access.step.instruction->order != isa::Order::Weak || context.code.has_swaps);
}

/// The slow path, where each lane is looked at by itself.
void locate_each(Context& context, const Access& access, AccessKind kind, Targets& targets) {
  const bool short_addresses =
      access.step.sources[0].storage == isa::Storage::Word && access.space != Space::Global;
  Region region = access.site.region;
  for (const unsigned lane : access.site.pattern.lanes) {
    uint64_t address = access.base + access.site.pattern.offsets[lane];
    if (short_addresses) {
      address = static_cast<int32_t>(address);
    }
    if (address % access.bytes != 0) {
      const BadAccess bad = bad_access(context, access, kind, lane, address);
      throw misaligned_fault(context, bad, bad.bytes);
    }
    if (!region.holds(address, access.bytes)) {
      region = find_region(context, access.space, address).value_or(Region{});
    }
    const bool is_inside = region.holds(address, access.bytes) && region.allows(kind);
    // Being aligned, an access across the end stays in memory that the host has too.
    const bool crosses_end = !is_inside && region.holds(address, 1) && !is_stack(region.space) &&
                             region.space != Space::KernelParameter;
    if (!is_inside && !(crosses_end && may_serve_small_atomic(context, access, kind))) {
      report_stray_access(context, bad_access(context, access, kind, lane, address));
    }
    if (!is_inside && !crosses_end) {
      continue;
    }
    targets.pointers[lane] =
        host_address(context, region, address) + lane * lane_stride(context, region);
    targets.lanes |= LaneMask::only(lane);
    if (is_unshared(region.space)) {
      targets.unshared |= LaneMask::only(lane);
    }
  }
}

/// Calls `visit` with a value of the unsigned type that is as wide as `type`.
template <class Visit>
void with_width_of(isa::Type type, Visit visit) {
  switch (isa::bytes_of(type)) {
    case 1:
      return visit(uint8_t{});
    case 2:
      return visit(uint16_t{});
    case 4:
      return visit(uint32_t{});
    default:
      return visit(uint64_t{});
  }
}

/// Blocks on other host threads may race with any access, so each is at least a relaxed atomic.
template <class T>
std::atomic_ref<T> element(const Targets& targets, unsigned lane, size_t index) {
  return std::atomic_ref(reinterpret_cast<T*>(targets.pointers[lane])[index]);
}

template <class T>
void load_elements(const Context& context, const Access& access, const Targets& targets) {
  const std::vector<isa::Operand>& results = access.step.instruction->results;
  const bool is_signed = isa::is_signed(access.step.instruction->type);
  for (size_t index = 0; index < results.size(); ++index) {
    auto* values = context.registers.write<Held<T>>(results[index]);
    for (const unsigned lane : targets.lanes) {
      const T bits = element<T>(targets, lane, index).load(std::memory_order_relaxed);
      values[lane] = is_signed ? sign_extend(bits, 8 * sizeof(T)) : bits;
    }
    for (const unsigned lane : access.site.pattern.lanes - targets.lanes) {
      values[lane] = 0;
    }
  }
}

std::unique_lock<std::mutex> lock_if_wide(const Context& context, const Instruction& instruction,
                                          const Targets& targets) {
  const bool is_wide = instruction.elements > 1 && instruction.order != isa::Order::Weak &&
                       targets.unshared != targets.lanes;
  return is_wide ? std::unique_lock(context.wide_access) : std::unique_lock<std::mutex>();
}

/// Records whether this read repeats a recent one of the warp.
void watch_read(Context& context, const Access& access, const Targets& targets) {
  // What it found depends on the order of other blocks, and no wait can depend on that.
  if (context.code.extras[access.step.pc].only_writes) {
    context.progressed = true;
    return;
  }
  uint64_t digest = access.step.pc;
  for (const unsigned lane : targets.lanes) {
    const auto pointer = reinterpret_cast<uintptr_t>(targets.pointers[lane]);
    digest = (digest ^ pointer) * kGoldenRatio;
    for (const isa::Operand& result : access.step.instruction->results) {
      digest = (std::rotl(digest, 32) ^ context.registers.lane(result, lane)) * kGoldenRatio;
    }
    context.polled_host_memory |= pointer == access.base + access.site.pattern.offsets[lane];
  }
  if (context.warp->poll_watch.record_read(digest)) {
    context.progressed = true;
  }
}

bool adds_integers_only(const Instruction& instruction) {
  return instruction.combine == isa::Combine::Add && isa::is_integer(instruction.type);
}

/// Whether no other host thread can touch the bytes.
bool is_exclusive(const Context& context, const Access& access, const Targets& targets) {
  return targets.unshared == targets.lanes ||
         (targets.in_one_region && access.site.region.is_device_only() &&
          context.is_alone != nullptr && context.is_alone->load(std::memory_order_relaxed));
}

template <class T>
T update(std::atomic_ref<T> cell, const Instruction& instruction, Space space, bool exclusive,
         T operand, T other) {
  const bool adds_integers = adds_integers_only(instruction);
  if (adds_integers && !exclusive) {
    return cell.fetch_add(operand);
  }
  const auto updated = [&](T old) {
    return static_cast<T>(adds_integers
                              ? old + operand
                              : numeric::atomic_result(instruction, space, old, operand, other));
  };
  T old = cell.load(std::memory_order_relaxed);
  if (exclusive) {
    cell.store(updated(old), std::memory_order_relaxed);
    return old;
  }
  while (!cell.compare_exchange_weak(old, updated(old))) {
  }
  return old;
}

/// An exchange or a compare-and-swap of 128 bits, which are two elements.
template <class T>
void swap_pairs(const Context& context, const Targets& targets, AtomicContents<T>& contents) {
  const Instruction& instruction = contents.instruction();
  const auto lock = lock_if_wide(context, instruction, targets);
  contents.olds(0) = contents.olds(1) = {};
  for (const unsigned lane : targets.lanes) {
    bool is_expected = true;
    for (size_t half = 0; half < 2; ++half) {
      const T old = contents.olds(half)[lane] = element<T>(targets, lane, half).load();
      is_expected =
          is_expected && old == context.registers.lane(instruction.sources[1 + half], lane);
    }
    for (size_t half = 0; half < 2 && (is_expected || instruction.combine == isa::Combine::Exch);
         ++half) {
      element<T>(targets, lane, half).store(contents.stored(lane, half));
    }
  }
}

template <class T>
void combine_elements(const Context& context, const Access& access, const Targets& targets,
                      AtomicContents<T>& contents) {
  const Instruction& instruction = *access.step.instruction;
  const auto* others = context.registers.read<Held<T>>(instruction.sources.back());
  const bool exclusive = is_exclusive(context, access, targets);
  for (size_t index = 0; index < instruction.elements; ++index) {
    const auto* operands = context.registers.read<Held<T>>(instruction.sources[1 + index]);
    Lanes<T>& olds = contents.olds(index) = {};
    if (exclusive && adds_integers_only(instruction)) {
      for (const unsigned lane : targets.lanes) {
        T& cell = reinterpret_cast<T*>(targets.pointers[lane])[index];
        olds[lane] = std::exchange(cell, cell + operands[lane]);
      }
      continue;
    }
    for (const unsigned lane : targets.lanes) {
      const Space space = targets.unshared.has(lane) ? Space::Shared : Space::Global;
      olds[lane] = update<T>(element<T>(targets, lane, index), instruction, space, exclusive,
                             operands[lane], others[lane]);
    }
  }
}

template <class T>
void update_elements(Context& context, const Access& access, const Targets& targets) {
  const Instruction& instruction = *access.step.instruction;
  // A result may be the register of a later element's operand, so all are written at the end.
  AtomicContents<T> contents(context, access.step);
  if (instruction.elements > 1 && instruction.type == isa::Type::B64) {
    swap_pairs(context, targets, contents);
  } else {
    combine_elements(context, access, targets, contents);
  }
  notify_access(context, access, AccessKind::Atomic, targets, contents);
  for (size_t index = 0; index < instruction.results.size(); ++index) {
    const Lanes<T>& olds = contents.olds(index);
    auto* const results = context.registers.write<Held<T>>(instruction.results[index]);
    if (access.site.pattern.lanes.full()) {
      std::ranges::copy(olds, results);
      continue;
    }
    for (const unsigned lane : access.site.pattern.lanes) {
      results[lane] = olds[lane];
    }
  }
}

template <LaneAccess kCarryOut>
void access_without_memo(Context& context, const Step& step, LaneMask lanes) {
  const uint32_t bytes = isa::bytes_of(step.instruction->type) * step.instruction->elements;
  AccessSite& site = context.sites[step.site] = {};
  Lanes<uint64_t> addresses{};
  for (const unsigned lane : lanes) {
    addresses[lane] = address_in(context, step, 0, lane);
  }
  context.sites.learn(site, addresses.data(), lanes, bytes);
  kCarryOut(context, {step, site, addresses[site.lowest_lane], bytes});
}

}  // namespace

Handler reference_access_handler(const Instruction& instruction) {
  if (instruction.opcode == isa::Opcode::Load) {
    return access_without_memo<load_by_lane>;
  }
  return instruction.opcode == isa::Opcode::Store ? access_without_memo<store_by_lane>
                                                  : access_without_memo<update_by_lane>;
}

Targets locate(Context& context, const Access& access, AccessKind kind) {
  Targets targets;
  if (!find_common_region(context, access, kind) || !access.aligned()) {
    locate_each(context, access, kind, targets);
    return targets;
  }
  const AccessSite& site = access.site;
  std::byte* const base = host_address(context, site.region, access.base);
  const size_t stride = lane_stride(context, site.region);
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    targets.pointers[lane] = base + site.pattern.offsets[lane] + lane * stride;
  }
  targets.lanes = site.pattern.lanes;
  targets.unshared = is_unshared(site.region.space) ? targets.lanes : LaneMask();
  targets.in_one_region = true;
  return targets;
}

void notify(const Context& context, const Access& access, AccessKind kind,
            const events::RequestContents& contents) {
  AccessSite& site = access.site;
  const Space space = site.region.space;
  if (space == Space::KernelParameter || space == Space::CallParameter) {
    return;
  }
  const events::Request request{
      access.step.pc, kind,     space, access.bytes, access.base - site.region.window,
      site.pattern,   &contents};
  if (context.counter != nullptr) {
    if ((request.base & site.repeats.phase_bits) == site.repeated_phase) {
      ++*site.repeats.requests;
    } else {
      site.repeats = context.counter->count(request, context.warp_id());
      site.repeated_phase = site.repeats.requests == nullptr
                                ? AccessSite::kNoPhase
                                : request.base & site.repeats.phase_bits;
    }
  }
  show(context, request);
}

void notify_access(Context& context, const Access& access, AccessKind kind, const Targets& targets,
                   const events::RequestContents& contents) {
  if (targets.in_one_region) {
    notify(context, access, kind, contents);
  } else if (!context.observers.empty() || context.counter != nullptr ||
             context.sampler != nullptr) {
    notify_by_space(context, access, kind, contents);
  }
}

const Instruction& RegisterContents::instruction() const { return *step_.instruction; }

uint64_t RegisterContents::loaded(unsigned lane, unsigned element) const {
  return element_in(context_.registers, instruction().results[element], lane, instruction().type);
}

uint64_t RegisterContents::stored(unsigned lane, unsigned element) const {
  return element_in(context_.registers, instruction().sources[1 + element], lane,
                    instruction().type);
}

void load_by_lane(Context& context, const Access& access) {
  const Instruction& instruction = *access.step.instruction;
  const Targets targets = locate(context, access, AccessKind::Load);
  with_width_of(instruction.type, [&]<class T>(T) {
    const auto lock = lock_if_wide(context, instruction, targets);
    load_elements<T>(context, access, targets);
  });
  notify_access(context, access, AccessKind::Load, targets, RegisterContents(context, access.step));
  if (instruction.order != isa::Order::Weak) {
    std::atomic_thread_fence(std::memory_order_acquire);
    if (context.code.may_poll) {
      watch_read(context, access, targets);
    }
  }
}

void store_by_lane(Context& context, const Access& access) {
  const Instruction& instruction = *access.step.instruction;
  const Targets targets = locate(context, access, AccessKind::Store);
  if (instruction.order != isa::Order::Weak) {
    std::atomic_thread_fence(std::memory_order_release);
  }
  with_width_of(instruction.type, [&]<class T>(T) {
    const auto lock = lock_if_wide(context, instruction, targets);
    for (size_t index = 0; index < instruction.elements; ++index) {
      const auto* values = context.registers.read<Held<T>>(instruction.sources[1 + index]);
      for (const unsigned lane : targets.lanes) {
        element<T>(targets, lane, index)
            .store(static_cast<T>(values[lane]), std::memory_order_relaxed);
      }
    }
  });
  notify_access(context, access, AccessKind::Store, targets,
                RegisterContents(context, access.step));
}

void update_by_lane(Context& context, const Access& access) {
  const Instruction& instruction = *access.step.instruction;
  const Targets targets = locate(context, access, AccessKind::Atomic);
  with_width_of(instruction.type,
                [&]<class T>(T) { update_elements<T>(context, access, targets); });
  if (context.code.may_poll && !instruction.results.empty()) {
    watch_read(context, access, targets);
  }
}

}  // namespace warpsim::exec
