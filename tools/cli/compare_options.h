// What `warpsim compare` was asked for.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/analysis/comparison.h"
#include "tools/cli/budgets.h"
#include "tools/cli/measure.h"
#include "tools/cli/option_groups.h"
#include "tools/cli/target.h"
#include "tools/report/comparison_views.h"

namespace warpsim::cli {

struct CompareOptions {
  /// Profiles and exports. The target stands in for those that are missing from two.
  std::vector<std::string> files;
  Target target;
  /// Its preset is empty unless the user chose one.
  RunOptions run;
  DeviceOptions device;
  analysis::Tolerances tolerances;
  Budgets budgets;
  report::Folding folding = report::Folding::Folded;
  /// Files that are known to be writable; "-" for standard output; empty for none.
  std::string json;
  std::string csv;
  std::string html;
};

/// Nothing, if the words asked for help. Throws a usage Error.
std::optional<CompareOptions> read_compare_options(Words words);

}  // namespace warpsim::cli
