#include "sim/exec/deadlock.h"

#include <fmt/format.h>

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "shared/text.h"

namespace warpsim::exec {
namespace {

/// How long all warps must poll in vain. A host thread that warpsim cannot see may still launch the
/// kernel that they wait for, and it can write pinned or managed memory without any call at all.
constexpr std::chrono::seconds kPatience{1};
constexpr std::chrono::seconds kPatienceWithHost{15};

struct Wording {
  const char* doing;
  const char* remedy;
};

/// In the order of WaitingPlaces::Wait.
constexpr std::array<Wording, 3> kWordings = {{
    {"in a loop whose condition never changes",
     "If the loop waits for another thread's write, check that some thread makes it, and that the "
     "loop reads through a volatile pointer or an atomic: otherwise the compiler reads the value "
     "only once. If it counts, check that the counter changes."},
    {"for other lanes that the member mask names",
     "Every lane in the mask must reach the same kind of _sync call with the same mask. Name only "
     "those that do, or move the call out of the branch."},
    {"at a barrier", "Every thread that a barrier counts must reach a barrier of the same number."},
}};

/// "lane 3", "lanes 0-15", "lanes 0-3 and 8".
std::string lanes_text(LaneMask lanes) {
  constexpr size_t kMostRuns = 4;
  std::vector<std::string> runs;
  for (LaneMask left = lanes; left.any();) {
    const unsigned first = left.first();
    unsigned end = first;
    for (; left.any() && left.first() == end; ++end) {
      left -= LaneMask::only(end);
    }
    runs.push_back(end == first + 1 ? std::to_string(first) : fmt::format("{}-{}", first, end - 1));
  }
  if (runs.size() > kMostRuns) {
    return fmt::format("the lanes of mask {:#010x}", lanes.bits());
  }
  return (lanes.first() == lanes.last() ? "lane " : "lanes ") + listed(runs, "and");
}

}  // namespace

void Watchdog::hope() {
  last_hope_ = Clock::now();
  given_up_.clear();
}

void Watchdog::count_worker(int change) {
  const std::lock_guard lock(mutex_);
  workers_ += change;
  hope();
}

void Watchdog::count_busy(int change) {
  const std::lock_guard lock(mutex_);
  busy_workers_ += change;
  hope();
}

bool Watchdog::is_deadlock(bool polled_host_memory) {
  const bool others_can_act = others_can_act_ && others_can_act_();
  const std::lock_guard lock(mutex_);
  polled_host_memory_ |= polled_host_memory;
  if (busy_workers_ > 0 || others_can_act) {
    hope();
  } else if (Clock::now() - last_hope_ > (polled_host_memory_ ? kPatienceWithHost : kPatience)) {
    given_up_.insert(std::this_thread::get_id());
  }
  return std::cmp_equal(given_up_.size(), workers_);
}

void WaitingPlaces::add(const Launch& launch, const Block& block) {
  for (const Warp& warp : block.warps()) {
    const events::WarpId id{block.state().index, warp.index};
    add(launch, id, Wait::Polling, warp.polling);
    add(launch, id, Wait::Collective, warp.at_collective);
    add(launch, id, Wait::Barrier, warp.at_barrier);
    add(launch, id, Wait::Barrier, warp.at_cluster_barrier);
  }
}

void WaitingPlaces::add(const Launch& launch, events::WarpId warp, Wait wait,
                        std::span<const Path> paths) {
  for (const Path& path : paths) {
    const SourceLocation location =
        blamed_location(launch.executable.program(), *path.frame, path.pc);
    Place& place = places_[{wait, location.file, location.line}];
    if (place.warps > 0 && place.warp == warp) {
      place.lanes |= path.lanes;
    } else if (place.warps++ == 0 || warp < place.warp) {
      place = {location, place.warps, warp, path.lanes};
    }
  }
}

Diagnostic WaitingPlaces::diagnostic(const Launch& launch, uint64_t blocks_not_started) const {
  const auto wording_of = [](const auto& key) {
    return kWordings[static_cast<size_t>(std::get<Wait>(key))];
  };
  const auto& [first_key, first] = *places_.begin();
  const uint64_t thread = first.warp.warp * kWarpSize + first.lanes.first();
  Diagnostic diagnostic{.kind = DiagnosticKind::Deadlock,
                        .cause =
                            "The launch can never end: its warps wait, and no thread is left "
                            "that could release them.",
                        .remedy = wording_of(first_key).remedy,
                        .location = first.location,
                        .thread = ThreadId{launch.shape.grid.position_of(first.warp.block),
                                           launch.shape.block.position_of(thread)}};
  if (blocks_not_started > 0) {
    diagnostic.remedy += fmt::format(
        " If they wait for other blocks: the GPU holds {} blocks of this kernel at once, and the "
        "other {} start only when one of those ends.",
        with_separators(uint64_t{launch.machine.sm_count} * launch.machine.blocks_per_sm),
        with_separators(blocks_not_started));
  }
  for (const auto& [key, place] : places_) {
    const std::string others =
        place.warps == 1 ? "waits"
                         : fmt::format("and {} more wait", with_separators(place.warps - 1));
    diagnostic.related.push_back(
        {place.location,
         fmt::format("Warp {} of block {} ({}) {} {}.", place.warp.warp, place.warp.block,
                     lanes_text(place.lanes), others, wording_of(key).doing)});
  }
  return diagnostic;
}

}  // namespace warpsim::exec
