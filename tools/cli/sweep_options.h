// What `warpsim sweep` is asked to do: run a target at many points, or merge the parts of a sweep.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tools/cli/budgets.h"
#include "tools/cli/measure.h"
#include "tools/sweep/axes.h"
#include "tools/sweep/shard.h"

namespace warpsim::cli {

struct SweepOptions {
  /// Files to merge. With them there is no target, and only the columns and outputs matter.
  std::vector<std::string> parts;
  Target target;
  std::vector<sweep::Axis> axes;
  sweep::Shard shard;
  /// Its GPU is empty unless the user chose one.
  RunOptions run;
  Budgets budgets;
  bool measure = false;
  DeviceOptions device;
  /// What tells this sweep's parts from another's.
  std::map<std::string, std::string> setup;

  std::vector<std::string> columns;
  std::string json;
  std::string csv;
  std::string html;
};

/// Nothing, if the words asked for help. Throws a usage Error.
std::optional<SweepOptions> read_sweep_options(Words words);

}  // namespace warpsim::cli
