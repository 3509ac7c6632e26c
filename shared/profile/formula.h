// The registry's formulas over Nsight Compute's counters, which are expressions.
// A metric that Nsight Compute lacks has an empty one.
#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "shared/profile/metrics.h"

namespace warpsim {

using CounterValues = std::function<std::optional<double>(std::string_view name)>;

std::vector<std::string_view> counters_in(std::string_view formula);

/// Nothing where a counter is missing or a divisor is 0.
std::optional<double> evaluate(std::string_view formula, const CounterValues& values);

/// What a metric's formula must be multiplied by: a ratio in percent is written without its 100.
double scale_of(const MetricInfo& metric);

}  // namespace warpsim
