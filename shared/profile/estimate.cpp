#include "shared/profile/estimate.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace warpsim {
namespace {

Limit longest_limit(const TimeEstimate& estimate, std::optional<Bound> left_out) {
  std::optional<Limit> longest;
  for (const LimitInfo& info : kLimitInfos) {
    if (info.bound != left_out && (!longest || estimate[info.limit] > estimate[*longest])) {
      longest = info.limit;
    }
  }
  return longest.value_or(Limit::Start);
}

}  // namespace

std::string_view name_of(Bound bound) {
  constexpr std::array kNames = {"compute", "memory", "latency", "launch"};
  return kNames[static_cast<size_t>(bound)];
}

double TimeEstimate::duration_ns() const {
  std::array<double, static_cast<size_t>(LimitPath::Serial)> paths{};
  double serial_ns = 0;
  for (const LimitInfo& info : kLimitInfos) {
    if (info.path == LimitPath::Serial) {
      serial_ns += (*this)[info.limit];
    } else {
      double& path_ns = paths[static_cast<size_t>(info.path)];
      path_ns = std::max(path_ns, (*this)[info.limit]);
    }
  }
  const double longest_ns = std::ranges::max(paths);
  double powers = 0;
  for (const double path_ns : paths) {
    powers += path_ns > 0 ? std::pow(path_ns / longest_ns, knee_exponent) : 0;
  }
  return serial_ns + longest_ns * std::pow(powers, 1 / knee_exponent);
}

Limit TimeEstimate::verdict() const { return longest_limit(*this, std::nullopt); }

Limit TimeEstimate::runner_up() const { return longest_limit(*this, info_of(verdict()).bound); }

TimeEstimate& TimeEstimate::operator+=(const TimeEstimate& other) {
  std::ranges::transform(limit_ns, other.limit_ns, limit_ns.begin(), std::plus());
  knee_exponent = other.knee_exponent;
  return *this;
}

}  // namespace warpsim
