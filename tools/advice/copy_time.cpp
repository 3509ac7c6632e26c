#include "tools/advice/copy_time.h"

#include <algorithm>
#include <map>
#include <vector>

#include "tools/summary/profiled_gpu.h"
#include "tools/summary/timeline.h"

namespace warpsim::advice {
namespace {

/// Advice on copies must save this share of the GPU's time, and more than pinning itself costs.
constexpr double kWorthwhileShare = 0.1;
constexpr double kWorthwhileNs = 100'000;

/// How much sooner the copy would end at this rate.
double gain_ns(const CopyRecord& copy, TimeSpan time, const gpu::Rates& rates,
               double bytes_per_ns) {
  const double better_ns = rates.copy_latency_ns + static_cast<double>(copy.bytes) / bytes_per_ns;
  return std::max(static_cast<double>(time.duration_ns) - better_ns, 0.0);
}

bool is_pageable(const CopyRecord& copy) {
  return copy.cause == CopyCause::Call && !copy.pinned &&
         (copy.direction == CopyDirection::HostToDevice ||
          copy.direction == CopyDirection::DeviceToHost);
}

/// The host takes no simulated time, so a gap beyond that between two launches is the GPU's work.
double unlisted_ns(const Profile& profile, const gpu::Rates& rates) {
  std::map<uint32_t, std::vector<TimeSpan>> by_process;
  for (const LaunchRecord& launch : profile.launches) {
    if (const std::optional<TimeSpan> time = summary::time_of(launch)) {
      by_process[launch.process].push_back(*time);
    }
  }
  for (const CopyRecord& copy : profile.copies) {
    if (copy.time) {
      by_process[copy.process].push_back(*copy.time);
    }
  }
  for (const LibraryCallRecord& call : profile.library_calls) {
    if (call.time) {
      by_process[call.process].push_back(*call.time);
    }
  }
  double sum_ns = 0;
  for (auto& [process, spans] : by_process) {
    std::ranges::sort(spans, {}, &TimeSpan::start_ns);
    uint64_t end_ns = spans.front().start_ns;
    for (const TimeSpan& span : spans) {
      const double gap_ns = static_cast<double>(span.start_ns) - static_cast<double>(end_ns);
      sum_ns += gap_ns >= rates.launch_interval_ns ? gap_ns : 0;
      end_ns = std::max(end_ns, span.end_ns());
    }
  }
  return sum_ns;
}

std::optional<double> kernels_ns(const Profile& profile) {
  double sum_ns = 0;
  for (const LaunchRecord& launch : profile.launches) {
    const std::optional<double> duration_ns = launch.metrics.get(Metric::DurationNs);
    if (!duration_ns) {
      return std::nullopt;
    }
    sum_ns += *duration_ns - (launch.estimate ? (*launch.estimate)[Limit::Migration] : 0);
  }
  for (const LibraryCallRecord& call : profile.library_calls) {
    sum_ns += static_cast<double>(call.time.value_or(TimeSpan{}).duration_ns);
  }
  const bool is_idle = profile.launches.empty() && profile.library_calls.empty();
  return is_idle ? std::nullopt : std::optional(sum_ns);
}

}  // namespace

std::optional<CopyTime> copy_time_of(const Profile& profile) {
  const auto is_timed = [](const CopyRecord& copy) { return copy.time.has_value(); };
  if (!summary::has_host_code(profile) || std::ranges::none_of(profile.copies, is_timed)) {
    return std::nullopt;
  }
  const auto is_untimed = [](const LaunchRecord& launch) {
    return !launch.metrics.get(Metric::DurationNs);
  };
  if (!profile.launches.empty() && std::ranges::all_of(profile.launches, is_untimed)) {
    return std::nullopt;
  }
  const std::optional<gpu::Gpu> gpu = summary::gpu_of(profile.device);
  CopyTime sums{.kernels_ns = kernels_ns(profile)};
  CopyAdvice pinning{CopyProblem::PageableMemory};
  CopyAdvice prefetching{CopyProblem::NoPrefetch};
  for (const CopyRecord& copy : profile.copies) {
    const TimeSpan time = copy.time.value_or(TimeSpan{});
    sums.copies_ns += static_cast<double>(time.duration_ns);
    if (gpu && is_pageable(copy)) {
      pinning.saving_ns += gain_ns(copy, time, gpu->rates, gpu->rates.pinned_bytes_per_ns);
    } else if (gpu && copy.cause == CopyCause::FirstTouch) {
      prefetching.saving_ns += gain_ns(copy, time, gpu->rates, gpu->rates.prefetch_bytes_per_ns);
    }
  }
  if (gpu && profile.source == ProfileSource::Simulated) {
    sums.unlisted_ns = unlisted_ns(profile, gpu->rates);
  }
  for (const CopyAdvice& advice : {pinning, prefetching}) {
    if (advice.saving_ns >= std::max(kWorthwhileShare * sums.whole_ns(), kWorthwhileNs)) {
      sums.advice.push_back(advice);
    }
  }
  return sums;
}

}  // namespace warpsim::advice
