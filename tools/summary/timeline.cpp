#include "tools/summary/timeline.h"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

namespace warpsim::summary {
namespace {

/// Process, device and stream.
using StreamKey = std::tuple<uint32_t, uint32_t, uint64_t>;

/// A damaged profile may hold any number.
uint64_t whole_ns(double time_ns) {
  constexpr double kLongestNs = 0x1p62;
  return static_cast<uint64_t>(std::clamp(time_ns, 0.0, kLongestNs));
}

void add_rows(std::vector<Track>& tracks, const StreamKey& key, std::vector<Activity>& activities,
              uint64_t origin_ns) {
  const auto [process, device, stream] = key;
  const size_t first = tracks.size();
  const auto start_of = [](const Activity& one) { return one.time.start_ns; };
  if (!std::ranges::is_sorted(activities, {}, start_of)) {
    std::ranges::stable_sort(activities, {}, start_of);
  }
  for (Activity& activity : activities) {
    activity.time.start_ns -= origin_ns;
    size_t place = first;
    while (place < tracks.size() &&
           tracks[place].activities.back().time.end_ns() > activity.time.start_ns) {
      ++place;
    }
    if (place == tracks.size()) {
      tracks.push_back({process, device, stream, static_cast<uint32_t>(place - first)});
    }
    tracks[place].activities.push_back(activity);
  }
}

}  // namespace

std::optional<TimeSpan> time_of(const LaunchRecord& launch) {
  const std::optional<double> duration_ns = launch.metrics.get(Metric::DurationNs);
  if (!launch.start_ns || !duration_ns) {
    return std::nullopt;
  }
  return TimeSpan{*launch.start_ns, whole_ns(*duration_ns)};
}

Timeline timeline_of(const Profile& profile) {
  Timeline timeline;
  std::map<StreamKey, std::vector<Activity>> streams;
  std::map<uint32_t, uint64_t> origins_ns;
  const auto add = [&](const auto& record, const Activity& activity) {
    streams[{record.process, record.device, record.stream}].push_back(activity);
    const uint64_t start_ns = activity.time.start_ns;
    uint64_t& origin_ns = origins_ns.try_emplace(record.process, start_ns).first->second;
    origin_ns = std::min(origin_ns, start_ns);
  };
  size_t index = 0;
  for (const LaunchRecord& launch : profile.launches) {
    if (const std::optional<TimeSpan> time = time_of(launch)) {
      const double migration_ns = launch.estimate ? (*launch.estimate)[Limit::Migration] : 0;
      add(launch, {.time = *time,
                   .launch = index,
                   .migration_ns = std::min(whole_ns(migration_ns), time->duration_ns)});
    } else {
      ++timeline.untimed_launches;
    }
    ++index;
  }
  for (const CopyRecord& copy : profile.copies) {
    if (copy.time && copy.cause != CopyCause::FirstTouch && has_host_code(profile)) {
      add(copy, {.time = *copy.time, .copy = &copy});
    }
  }
  for (const LibraryCallRecord& call : profile.library_calls) {
    if (call.time) {
      add(call, {.time = *call.time, .library_call = &call});
    }
  }
  for (auto& [key, activities] : streams) {
    add_rows(timeline.tracks, key, activities, origins_ns[std::get<0>(key)]);
  }
  return timeline;
}

}  // namespace warpsim::summary
