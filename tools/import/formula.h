// The registry's formulas over Nsight Compute's counters: names, whole numbers, + - * / and
// parentheses.
#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "tools/import/numbers.h"

namespace warpsim::import {

using CounterValues = std::function<std::optional<Quantity>(std::string_view name)>;

std::vector<std::string_view> counters_in(std::string_view formula);

/// Nothing where a counter is missing or a divisor is 0. Rounded where a counter is.
std::optional<Quantity> evaluate(std::string_view formula, const CounterValues& values);

}  // namespace warpsim::import
