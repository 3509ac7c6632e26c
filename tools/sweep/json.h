// A sweep's file. docs/sweeps.md describes the format.
#pragma once

#include <string>
#include <string_view>

#include "tools/sweep/results.h"

namespace warpsim::sweep {

inline constexpr int kSweepFormat = 1;

std::string sweep_text(const Sweep& sweep);

/// Throws an Error of kind BadInput that calls the text `name`.
Sweep read_sweep(std::string_view text, const std::string& name);

}  // namespace warpsim::sweep
