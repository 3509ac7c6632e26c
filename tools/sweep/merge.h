// Puts the parts of a sharded sweep together again.
#pragma once

#include <string>
#include <vector>

#include "tools/sweep/results.h"

namespace warpsim::sweep {

struct Part {
  /// What errors call it.
  std::string name;
  Sweep sweep;
};

/// Takes one or more parts in any order. Throws an Error of kind BadInput that names a part which
/// is missing, repeated, unfinished or from another sweep.
Sweep merge(std::vector<Part> parts);

}  // namespace warpsim::sweep
