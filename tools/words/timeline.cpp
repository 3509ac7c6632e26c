#include "tools/words/timeline.h"

#include <fmt/core.h>

#include <array>

#include "tools/words/kernel_name.h"
#include "tools/words/words.h"

namespace warpsim::words {
namespace {

constexpr size_t kLongestName = 100;

}  // namespace

std::string_view way_of(CopyDirection direction) {
  constexpr std::array kWays = {"to the GPU", "from the GPU", "within the GPU", "within the host"};
  return kWays[static_cast<size_t>(direction)];
}

std::string name_of(const summary::Track& track) {
  return fmt::format("GPU {}, {}{}", track.device,
                     track.stream == 0 ? "default stream" : fmt::format("stream {}", track.stream),
                     track.row == 0 ? "" : fmt::format(", branch {}", track.row + 1));
}

std::string name_of(const summary::Activity& activity, const Profile& profile) {
  if (activity.library_call != nullptr) {
    return activity.library_call->name;
  }
  if (activity.copy == nullptr) {
    return short_kernel_name(profile.launches[activity.launch].kernel_id(), kLongestName);
  }
  return fmt::format("{} {}", activity.copy->cause == CopyCause::Prefetch ? "prefetch" : "copy",
                     way_of(activity.copy->direction));
}

std::optional<Diagnostic> timeline_note(const Profile& profile) {
  const uint64_t untimed = summary::timeline_of(profile).untimed_launches;
  if (untimed == 0) {
    return std::nullopt;
  }
  return Diagnostic{
      .cause = fmt::format("The timeline lacks {} without a start time.", launches_text(untimed)),
      .remedy = profile.source == ProfileSource::Measured
                    ? "Reading counters replays a launch. `warpsim measure --profile off` times "
                      "them as they run."
                    : "Only a launch that runs all its blocks under --profile full has one."};
}

}  // namespace warpsim::words
