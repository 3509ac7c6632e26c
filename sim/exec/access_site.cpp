#include "sim/exec/access_site.h"

#include <algorithm>
#include <bit>
#include <optional>

namespace warpsim::exec {
namespace {

std::optional<int64_t> stride_of(const events::AddressPattern& pattern) {
  const unsigned first = pattern.lanes.first();
  const LaneMask others = pattern.lanes - LaneMask::only(first);
  if (others.empty()) {
    return 0;
  }
  const auto step = static_cast<int64_t>(pattern.offsets[others.first()] - pattern.offsets[first]);
  const int64_t stride = step / static_cast<int64_t>(others.first() - first);
  for (const unsigned lane : others) {
    if (pattern.offsets[lane] - pattern.offsets[first] !=
        static_cast<uint64_t>(stride) * (lane - first)) {
      return std::nullopt;
    }
  }
  return stride;
}

/// The largest power of two such that, in each aligned group of as many lanes, each offset is
/// `step` past the one before.
uint32_t group_size(const Lanes<uint64_t>& offsets, uint64_t step) {
  uint32_t breaks = kWarpSize;
  for (unsigned lane = 1; lane < kWarpSize && (breaks & 1) == 0; ++lane) {
    breaks |= offsets[lane] - offsets[lane - 1] != step ? lane : 0;
  }
  return 1U << std::countr_zero(breaks);
}

}  // namespace

template <class Address>
void AccessSites::learn(AccessSite& site, const Address* addresses, LaneMask lanes,
                        uint32_t bytes) {
  unsigned lowest_lane = lanes.first();
  Address lowest = addresses[lowest_lane];
  Address highest = 0;
  for (const unsigned lane : lanes) {
    lowest_lane = addresses[lane] < lowest ? lane : lowest_lane;
    lowest = std::min(lowest, addresses[lane]);
    highest = std::max(highest, addresses[lane]);
  }
  events::AddressPattern& pattern = site.pattern;
  uint64_t offset_bits = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const uint64_t offset = lanes.has(lane) ? addresses[lane] - lowest : 0;
    pattern.offsets[lane] = offset;
    site.short_offsets[lane] = static_cast<uint32_t>(offset);
    offset_bits |= offset;
  }
  pattern.serial = ++last_serial_;
  pattern.lanes = lanes;
  pattern.span = highest - lowest;
  pattern.stride = stride_of(pattern);
  site.lowest_lane = lowest_lane;
  site.offset_bits = offset_bits;
  // Wild addresses must not wrap around into a small extent.
  site.extent = std::max(pattern.span, pattern.span + bytes);
  site.adjacent_lanes = group_size(pattern.offsets, bytes);
  site.agreeing_lanes = group_size(pattern.offsets, 0);
}

template void AccessSites::learn(AccessSite&, const uint32_t*, LaneMask, uint32_t);
template void AccessSites::learn(AccessSite&, const uint64_t*, LaneMask, uint32_t);

}  // namespace warpsim::exec
