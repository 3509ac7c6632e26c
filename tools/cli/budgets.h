// Where a command's budgets come from: --require, and the target's launch file.
#pragma once

#include <vector>

#include "tools/analysis/budget.h"
#include "tools/cli/option_set.h"
#include "tools/cli/target.h"

namespace warpsim::cli {

using Budgets = std::vector<analysis::Budget>;

void add_budget_option(OptionSet& set, Budgets& budgets);

/// Call it once the options are parsed, and before anything runs. Throws an Error with the line.
void add_budgets_of(const Target& target, Budgets& budgets);

}  // namespace warpsim::cli
