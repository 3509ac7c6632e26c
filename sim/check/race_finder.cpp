#include "sim/check/race_finder.h"

#include <algorithm>

namespace warpsim::check {

RaceFinder::RaceFinder(const Command& launch, const isa::Program& program, Dim3 cluster,
                       std::vector<CommandPtr> unordered, Findings& findings)
    : launch_(launch),
      program_(program),
      cluster_(cluster),
      first_unsettled_(launch.first_actor),
      findings_(findings) {
  for (CommandPtr& command : unordered) {
    if (command->code) {
      first_unsettled_ = std::min(first_unsettled_, command->first_actor);
    }
    (command->code ? launches_ : transfers_).push_back(std::move(command));
  }
}

std::pair<uint64_t, uint32_t> RaceFinder::place_of(Actor actor) const {
  const uint64_t index = actor - launch_.first_actor;
  if (cluster_.volume() == 1) {
    return {index, 0};
  }
  const Dim3& grid = launch_.shape.grid;
  const Dim3 at = grid.position_of(index);
  const Dim3 inside{at.x % cluster_.x, at.y % cluster_.y, at.z % cluster_.z};
  // A cluster goes by the number of its first block.
  return {index - (uint64_t{inside.z} * grid.y + inside.y) * grid.x - inside.x,
          (inside.z * cluster_.y + inside.y) * cluster_.x + inside.x};
}

bool RaceFinder::stores_the_same(const Write& earlier, const Write& now) {
  bool same = earlier.stamp.time != kInFlight && now.stamp.time != kInFlight;
  for (unsigned byte = 0; byte < kWordBytes; ++byte) {
    const bool both = ((earlier.stamp.bytes & now.stamp.bytes) >> byte & 1) != 0;
    same = same && !(both && static_cast<uint8_t>((earlier.value ^ now.value) >> (8 * byte)) != 0);
  }
  return same;
}

bool RaceFinder::may_meet(const Stamp& a, const Stamp& b) const {
  switch (static_cast<Reach>(std::min(a.reach, b.reach))) {
    case Reach::Nobody: {
      // A tensor core's loads and stores are the whole warp's, whichever lane moves the bytes.
      const auto is_matrix = [&](const Stamp& one) {
        return program_.code[one.pc].unit() == isa::Unit::Matrix;
      };
      return a.actor == b.actor && a.warp() == b.warp() && is_matrix(a) && is_matrix(b);
    }
    case Reach::Block:
      return a.actor == b.actor;
    case Reach::Cluster:
      return launch_.has(b.actor) && place_of(a.actor).first == place_of(b.actor).first;
    default:
      return true;
  }
}

void RaceFinder::judge(const Visit& visit, uint64_t word, const Stamp& now, const Stamp& earlier) {
  const uint32_t common = now.bytes & earlier.bytes;
  if (common == 0 ||
      (earlier.actor == now.actor && earlier.thread == now.thread && earlier.time != kInFlight)) {
    return;
  }
  const Work* work = &launch_;
  if (!launch_.has(earlier.actor)) {
    const auto found = std::ranges::find_if(
        launches_, [&](const CommandPtr& other) { return other->has(earlier.actor); });
    if (found == launches_.end()) {
      return;
    }
    work = found->get();
  } else if (visit.allocation == nullptr &&
             place_of(earlier.actor).first != place_of(now.actor).first) {
    return;  // An earlier cluster had this shadow.
  }
  if (!may_meet(now, earlier) && !visit.block.orders(earlier, now.warp(), now.lane())) {
    findings_.add_race({launch_, now}, {*work, earlier}, [&] {
      return spot_of(visit, word * kWordBytes + std::countr_zero(common));
    });
  }
}

void RaceFinder::meet_transfers(const Visit& visit, unsigned lane, uint64_t address,
                                uint64_t bytes) {
  const Range own{address, bytes, visit.stamp.writes != 0};
  for (const CommandPtr& transfer : transfers_) {
    for (const Range& range : transfer->ranges) {
      if (range.conflicts_with(own)) {
        Stamp now = visit.stamp;
        now.thread += lane;
        findings_.add_race({launch_, now},
                           {*transfer, {.writes = range.writes, .pc = Stamp::kLastPc}},
                           [&] { return spot_of(visit, address - visit.allocation->address); });
      }
    }
  }
}

Spot RaceFinder::spot_of(const Visit& visit, uint64_t offset) const {
  if (visit.allocation != nullptr) {
    return {visit.allocation->label, offset};
  }
  const isa::SharedLayout& layout = program_.shared;
  if (offset >= layout.dynamic.address) {
    return {"the dynamic shared memory", offset - layout.dynamic.address};
  }
  Spot spot{"the shared memory that CUDA reserves", offset};
  for (const isa::SharedArray& array : layout.arrays) {
    if (offset >= array.address) {
      spot = {"the shared array " + array.name, offset - array.address};
    }
  }
  return spot;
}

}  // namespace warpsim::check
