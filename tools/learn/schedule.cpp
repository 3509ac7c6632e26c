#include "tools/learn/schedule.h"

#include <algorithm>
#include <utility>

namespace warpsim::learn {

std::optional<Activity> activity_of(const CopyRecord& copy) {
  if (copy.direction == CopyDirection::HostToDevice) {
    return Activity::CopyIn;
  }
  if (copy.direction == CopyDirection::DeviceToHost) {
    return Activity::CopyOut;
  }
  return std::nullopt;
}

uint64_t Schedule::span_ns() const {
  uint64_t end_ns = 0;
  for (const Step& step : steps) {
    end_ns = std::max(end_ns, step.time.end_ns());
  }
  return end_ns;
}

uint64_t Schedule::total_ns(Activity activity) const {
  uint64_t sum_ns = 0;
  for (const Step& step : steps) {
    sum_ns += step.activity == activity ? step.time.duration_ns : 0;
  }
  return sum_ns;
}

Schedule schedule_of(const Profile& run) {
  std::vector<Step> steps;
  for (const CopyRecord& copy : run.copies) {
    if (const std::optional<Activity> activity = activity_of(copy); activity && copy.time) {
      steps.push_back({*activity, copy.stream, *copy.time});
    }
  }
  for (const LaunchRecord& launch : run.launches) {
    const std::optional<double> duration_ns = launch.metrics.get(Metric::DurationNs);
    if (launch.start_ns && duration_ns) {
      const double wait_ns = launch.estimate ? (*launch.estimate)[Limit::Migration] : 0;
      steps.push_back({Activity::Kernel,
                       launch.stream,
                       {*launch.start_ns + static_cast<uint64_t>(wait_ns),
                        static_cast<uint64_t>(*duration_ns - wait_ns)}});
    }
  }
  std::ranges::stable_sort(steps, {}, [](const Step& step) { return step.time.start_ns; });
  const uint64_t first_ns = steps.empty() ? 0 : steps.front().time.start_ns;
  for (Step& step : steps) {
    step.time.start_ns -= first_ns;
  }
  return {std::move(steps)};
}

}  // namespace warpsim::learn
