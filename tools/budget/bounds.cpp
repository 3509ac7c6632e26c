#include "tools/budget/bounds.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace warpsim::budget {
namespace {

/// Means of equal values differ by rounding.
constexpr double kRounding = 1e-9;

/// Line counts are summed over the launches of a shape, and know nothing of warps or registers.
/// This gives them for one launch, with the launch's own values for the rest.
Metrics for_one_launch(const Metrics& counted, uint64_t launches, Metrics of_launch) {
  for (const MetricInfo& info : kMetrics) {
    if (const std::optional<double> value = counted.get(info.metric)) {
      const uint64_t parts = info.combination == Combination::Sum ? launches : 1;
      of_launch.set(info.metric, *value / static_cast<double>(std::max<uint64_t>(parts, 1)));
    }
  }
  return of_launch;
}

Metrics without(const Metrics& whole, const Metrics& line) {
  const double whole_weight = whole.get(Metric::WarpInstructions).value_or(0);
  const double line_weight = line.get(Metric::WarpInstructions).value_or(0);
  Metrics rest = whole;
  for (const MetricInfo& info : kMetrics) {
    const std::optional<double> all = whole.get(info.metric);
    const std::optional<double> part = line.get(info.metric);
    if (all && part && info.combination == Combination::Sum) {
      rest.set(info.metric, *all - *part);
    } else if (all && part && whole_weight > line_weight) {
      rest.set(info.metric,
               (*all * whole_weight - *part * line_weight) / (whole_weight - line_weight));
    }
  }
  return rest;
}

bool adds_to(const Expression& expression, const Metrics& line) {
  return std::ranges::any_of(expression.names(), [&](const std::string& name) {
    const std::optional<Metric> metric = metric_named(name);
    return metric && line.get(*metric).value_or(0) != 0;
  });
}

}  // namespace

double evaluate(const Expression& expression, const Metrics& metrics) {
  return expression.evaluate([&](std::string_view name) {
    const std::optional<Metric> metric = metric_named(name);
    return metric ? metrics.get(*metric) : std::nullopt;
  });
}

double Bound::excess(const Metrics& metrics) const {
  const double above = evaluate(quantity, metrics) - evaluate(limit, metrics);
  if (side == Side::Both) {
    return std::abs(above);
  }
  return side == Side::Upper ? above : -above;
}

std::vector<Bound> bounds_of(const Expression& condition) {
  std::vector<Bound> bounds;
  for (const Expression::Comparison& part : condition.comparisons()) {
    Bound bound{Expression(part.text), Expression(part.left), Expression(part.right)};
    const bool mirrored = bound.quantity.names().empty();
    if (mirrored) {
      std::swap(bound.quantity, bound.limit);
    }
    if (part.sign != "==" && part.sign != "!=") {
      bound.side = part.sign.starts_with('<') != mirrored ? Bound::Side::Upper : Bound::Side::Lower;
    }
    bounds.push_back(std::move(bound));
  }
  return bounds;
}

std::optional<LineMetrics> worst_line(const Bound& bound, const LaunchRecord& launch,
                                      const Profile& profile) {
  const KernelDetail* detail = profile.detail_of(launch);
  if (detail == nullptr) {
    return std::nullopt;
  }
  const auto completed = [&](const Metrics& counted) {
    return for_one_launch(counted, detail->counts.launches, launch.metrics);
  };
  const Metrics whole = metrics_of(detail->counts);
  std::optional<LineMetrics> worst;
  const double with_all = bound.excess(completed(whole));
  double least = with_all + kRounding;
  for (const LineMetrics& line : metrics_by_line(*detail)) {
    if (!line.location.known() || !adds_to(bound.comparison, line.metrics)) {
      continue;
    }
    double rest = bound.excess(completed(without(whole, line.metrics)));
    // 0 / 0: the line is all that there is to it.
    rest = std::isnan(rest) ? -std::numeric_limits<double>::infinity() : rest;
    // Where the lines that count are equally bad, leaving one out changes no ratio.
    const Metrics own = completed(line.metrics);
    const bool is_to_blame = rest < with_all - kRounding || evaluate(bound.comparison, own) == 0;
    if (is_to_blame && rest < least) {
      least = rest - kRounding;
      worst = {line.location, own};
    }
  }
  return worst;
}

}  // namespace warpsim::budget
