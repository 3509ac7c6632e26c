// A sweep as a table with bars, and as CSV. Both have a row for each point and kernel.
#pragma once

#include <string>

#include "tools/report/terminal.h"
#include "tools/sweep/results.h"

namespace warpsim::report {

std::string render_sweep(const sweep::Sweep& sweep, const Style& style);

/// The chosen columns, and then every metric that any point has.
std::string sweep_csv(const sweep::Sweep& sweep);

}  // namespace warpsim::report
