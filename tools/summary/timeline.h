// What ran when: the launches, copies and library calls of a profile, stream by stream.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "shared/profile/profile.h"

namespace warpsim::summary {

/// A launch, a copy or a library call.
struct Activity {
  TimeSpan time;
  /// An index into Profile::launches, if it is a launch.
  size_t launch = 0;
  const CopyRecord* copy = nullptr;
  const LibraryCallRecord* library_call = nullptr;
  /// The part at a launch's start in which managed memory moves in.
  uint64_t migration_ns = 0;
};

struct Track {
  uint32_t process = 0;
  uint32_t device = 0;
  uint64_t stream = 0;
  /// The branches of a graph can overlap in one stream, which then has further rows.
  uint32_t row = 0;
  /// In order of time, and never overlapping.
  std::vector<Activity> activities;
};

struct Timeline {
  /// By process, device, stream and row.
  std::vector<Track> tracks;
  /// Those that are on no track.
  uint64_t untimed_launches = 0;
};

/// Where there are buffers, the host code is the launcher's, and none of the user's concern.
inline bool has_host_code(const Profile& profile) { return profile.buffers.empty(); }

/// Nothing unless it has a start and a duration.
std::optional<TimeSpan> time_of(const LaunchRecord& launch);

/// Each process starts at 0. `profile` must outlive the result.
Timeline timeline_of(const Profile& profile);

}  // namespace warpsim::summary
