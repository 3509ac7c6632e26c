// Loads, stores and atomics of any shape, lane by lane. The vector handlers fall back on these.
#pragma once

#include <cstdint>

#include "sim/exec/address_spaces.h"

namespace warpsim::exec {

/// A request whose pattern is the site's, and whose lowest address is `base`.
struct Access {
  const Step& step;
  AccessSite& site;
  uint64_t base;
  /// For each lane.
  uint32_t bytes;
  isa::Space space = step.instruction->space;

  bool aligned() const { return ((base | site.offset_bits) & (bytes - 1)) == 0; }
  bool within(const Region& region) const { return region.holds(base, site.extent); }
};

/// The values of a load or a store that has just been done, which are still in its registers.
class RegisterContents final : public events::RequestContents {
 public:
  RegisterContents(const Context& context, const Step& step) : context_(context), step_(step) {}

  const isa::Instruction& instruction() const override;
  uint64_t loaded(unsigned lane, unsigned element) const override;
  uint64_t stored(unsigned lane, unsigned element) const override;

 private:
  const Context& context_;
  const Step& step_;
};

/// Tells the observers of an access that lies within the site's region.
inline void announce(const Context& context, const Access& access, events::AccessKind kind,
                     const events::RequestContents& contents) {
  const Region& region = access.site.region;
  if (region.space != isa::Space::KernelParameter && region.space != isa::Space::CallParameter) {
    context.observers.raise(
        &events::WarpObserver::on_request,
        events::Request{access.step.pc, kind, region.space, access.bytes,
                        access.base - region.window, access.site.pattern, &contents});
  }
}

/// Where the host has each lane's bytes.
struct Targets {
  /// Those that reach memory. The others strayed: they read 0, and their writes are dropped.
  LaneMask lanes;
  /// Those in shared memory or a stack, which no other host thread can touch.
  LaneMask unshared;
  /// Whether the site's region holds them all.
  bool in_one_region = false;
  Lanes<std::byte*> pointers;
};

/// Checks the access, and finds its bytes.
Targets locate(Context& context, const Access& access, events::AccessKind kind);
void announce_done(Context& context, const Access& access, events::AccessKind kind,
                   const Targets& targets, const events::RequestContents& contents);

using LaneAccess = void (*)(Context& context, const Access& access);

void load_by_lane(Context& context, const Access& access);
void store_by_lane(Context& context, const Access& access);
void update_by_lane(Context& context, const Access& access);

}  // namespace warpsim::exec
