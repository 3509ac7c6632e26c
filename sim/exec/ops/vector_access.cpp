// The fast path of memory: one vector comparison tells whether a request repeats its site's last
// pattern, and one that does so within the site's last region needs no further check.
#include <cstring>

#include "sim/exec/ops/handlers.h"
#include "sim/exec/ops/lane_access.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/exec/ops/vector_access.cpp"
#include <hwy/foreach_target.h>

#include "sim/exec/ops/vector_lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace warpsim::exec::HWY_NAMESPACE {
namespace {

using events::AccessKind;
using isa::Instruction;
using isa::Opcode;

/// The site's offsets in the width of T.
template <class T>
HWY_INLINE const T* offsets_of(const AccessSite& site) {
  if constexpr (sizeof(T) == sizeof(uint64_t)) {
    return site.pattern.offsets.data();
  } else {
    return site.short_offsets.data();
  }
}

/// The lowest address of a request whose pattern is the site's.
template <class Address>
HWY_INLINE Address lowest_of(const AccessSite& site, const Address* addresses) {
  return addresses[site.lowest_lane];
}

template <class Address>
HWY_INLINE bool repeats_pattern(const AccessSite& site, const Address* addresses, LaneMask lanes) {
  const Tag<Address> d;
  const Address* offsets = offsets_of<Address>(site);
  const auto base = hn::Set(d, lowest_of(site, addresses));
  auto differences = hn::Zero(d);
  WARPSIM_UNROLL
  for (unsigned lane = 0; lane < kWarpSize; lane += kWidth<Tag<Address>>) {
    const auto offset = hn::Sub(hn::Load(d, addresses + lane), base);
    const auto difference = hn::Xor(offset, hn::Load(d, offsets + lane));
    differences =
        hn::Or(differences,
               lanes.full() ? difference : hn::IfThenElseZero(mask_at(d, lanes, lane), difference));
  }
  return site.pattern.lanes == lanes && hn::AllTrue(d, hn::Eq(differences, hn::Zero(d)));
}

template <class Address>
HWY_INLINE Access access_of(const Step& step, AccessSite& site, const Address* addresses,
                            uint32_t bytes) {
  return {step, site, static_cast<Address>(lowest_of(site, addresses) + step.displacement), bytes};
}

template <class Address, LaneAccess kCarryOut>
HWY_NOINLINE void access_by_lane(Context& context, const Step& step, LaneMask lanes) {
  const uint32_t bytes = isa::bytes_of(step.instruction->type) * step.instruction->elements;
  AccessSite& site = context.sites[step.site];
  const auto* addresses = context.registers.read<Address>(step.sources[0]);
  if (!repeats_pattern(site, addresses, lanes)) {
    context.sites.learn(site, addresses, lanes, bytes);
  }
  kCarryOut(context, access_of(step, site, addresses, bytes));
}

template <class T>
HWY_INLINE T* at(std::byte* base, uint64_t offset) {
  return reinterpret_cast<T*>(base + offset);
}

template <class T>
HWY_INLINE void gather(const AccessSite& site, LaneMask lanes, std::byte* base, T* values) {
  constexpr unsigned kStep = kWidth<Tag<T>>;
  const Tag<T> d;
  const Lanes<uint64_t>& offsets = site.pattern.offsets;
  if (site.adjacent_lanes >= kStep && lanes.full()) {
    WARPSIM_UNROLL
    for (unsigned lane = 0; lane < kWarpSize; lane += kStep) {
      hn::Store(hn::LoadU(d, at<T>(base, offsets[lane])), d, values + lane);
    }
  } else if (site.agreeing_lanes >= kStep && lanes.full()) {
    WARPSIM_UNROLL
    for (unsigned lane = 0; lane < kWarpSize; lane += kStep) {
      hn::Store(hn::Set(d, *at<T>(base, offsets[lane])), d, values + lane);
    }
  } else {
    for (const unsigned lane : lanes) {
      values[lane] = *at<T>(base, offsets[lane]);
    }
  }
}

template <class T>
HWY_INLINE void scatter(const AccessSite& site, LaneMask lanes, const T* values, std::byte* base) {
  constexpr unsigned kStep = kWidth<Tag<T>>;
  const Tag<T> d;
  const Lanes<uint64_t>& offsets = site.pattern.offsets;
  if (site.adjacent_lanes >= kStep && lanes.full()) {
    WARPSIM_UNROLL
    for (unsigned lane = 0; lane < kWarpSize; lane += kStep) {
      hn::StoreU(hn::Load(d, values + lane), d, at<T>(base, offsets[lane]));
    }
  } else {
    for (const unsigned lane : lanes) {
      *at<T>(base, offsets[lane]) = values[lane];
    }
  }
}

/// A weak load or store of one word or double word for each lane.
template <class Address, class T, AccessKind kKind>
void transfer(Context& context, const Step& step, LaneMask lanes) {
  constexpr bool kLoads = kKind == AccessKind::Load;
  AccessSite& site = context.sites[step.site];
  const auto* addresses = context.registers.read<Address>(step.sources[0]);
  const Access access = access_of(step, site, addresses, sizeof(T));
  if (HWY_UNLIKELY(!repeats_pattern(site, addresses, lanes) || !access.aligned() ||
                   !access.within(site.region) || is_stack(site.region.space))) {
    return access_by_lane<Address, (kLoads ? load_by_lane : store_by_lane)>(context, step, lanes);
  }
  std::byte* const base = host_address(context, site.region, access.base);
  if constexpr (kLoads) {
    gather(site, lanes, base, context.registers.write<T>(step.result));
  } else {
    scatter(site, lanes, context.registers.read<T>(step.sources[1]), base);
  }
  if (!context.observers.empty()) {
    announce(context, access, kKind, RegisterContents(context, step));
  }
}

/// The step's displacement is the parameter's offset.
template <class T>
void load_parameter(Context& context, const Step& step, LaneMask lanes) {
  T value;
  std::memcpy(&value, context.launch.parameters.data() + step.displacement, sizeof value);
  broadcast(value, lanes, context.registers.write<T>(step.result));
}

/// Whether the step reads a kernel parameter at a fixed place. If so, that becomes its
/// displacement.
bool fold_parameter_address(const Code& code, Step& step) {
  const Instruction& instruction = *step.instruction;
  if (instruction.space != isa::Space::KernelParameter ||
      step.sources[0].bank != isa::Bank::Constants) {
    return false;
  }
  const uint64_t offset =
      Registers(nullptr, code.constants()).lane(step.sources[0], 0) + step.displacement;
  if (!Region{.bytes = code.program.parameter_bytes}.holds(offset,
                                                           isa::bytes_of(instruction.type))) {
    return false;
  }
  step.displacement = static_cast<int64_t>(offset);
  return true;
}

template <class Address, class T>
Handler scalar_handler(const Code& code, Step& step) {
  if (step.instruction->opcode == Opcode::Store) {
    return transfer<Address, T, AccessKind::Store>;
  }
  return fold_parameter_address(code, step) ? load_parameter<T>
                                            : transfer<Address, T, AccessKind::Load>;
}

template <class Address>
Handler handler_with(const Code& code, Step& step) {
  const Instruction& instruction = *step.instruction;
  if (instruction.opcode == Opcode::Atomic || instruction.opcode == Opcode::Reduce) {
    return instruction.combine == isa::Combine::None ? nullptr
                                                     : access_by_lane<Address, update_by_lane>;
  }
  if (instruction.elements == 1 && instruction.order == isa::Order::Weak) {
    if (isa::bytes_of(instruction.type) == sizeof(uint32_t)) {
      return scalar_handler<Address, uint32_t>(code, step);
    }
    if (isa::bytes_of(instruction.type) == sizeof(uint64_t)) {
      return scalar_handler<Address, uint64_t>(code, step);
    }
  }
  return instruction.opcode == Opcode::Load ? access_by_lane<Address, load_by_lane>
                                            : access_by_lane<Address, store_by_lane>;
}

}  // namespace

Handler choose_access(const Code& code, Step& step) {
  if (step.instruction->unit() != isa::Unit::Memory) {
    return nullptr;
  }
  return step.sources[0].storage == isa::Storage::Word ? handler_with<uint32_t>(code, step)
                                                       : handler_with<uint64_t>(code, step);
}

}  // namespace warpsim::exec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpsim::exec {

HWY_EXPORT(choose_access);

Handler access_handler(const Code& code, Step& step) {
  return HWY_DYNAMIC_DISPATCH(choose_access)(code, step);
}

}  // namespace warpsim::exec
#endif
