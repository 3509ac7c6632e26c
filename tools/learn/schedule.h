// When a run's kernels ran, and when its data crossed the link between the host and the GPU.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "shared/profile/profile.h"

namespace warpsim::learn {

enum class Activity : uint8_t { CopyIn, Kernel, CopyOut };

/// Nothing for a copy that stays on one side of the link.
std::optional<Activity> activity_of(const CopyRecord& copy);

struct Step {
  Activity activity = Activity::Kernel;
  uint64_t stream = 0;
  TimeSpan time;
};

struct Schedule {
  /// In the order of their starts, and the first starts at 0.
  std::vector<Step> steps;

  /// Until the last step ends.
  uint64_t span_ns() const;
  /// The steps of that kind added up, whether or not they overlap.
  uint64_t total_ns(Activity activity) const;
};

/// Empty for a run without times. A kernel's wait for managed memory counts as a copy only.
Schedule schedule_of(const Profile& run);

}  // namespace warpsim::learn
