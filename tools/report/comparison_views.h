// A comparison as text for a terminal, as JSON and as CSV. docs/comparing.md describes all three.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tools/analysis/comparison.h"
#include "tools/report/terminal.h"

namespace warpsim::report {

/// Whether launches that agree take one line, where there are more than a few.
enum class Folding : uint8_t { Folded, Unfolded };

struct ComparisonSummary {
  std::string verdict;
  bool good = false;
  /// Where the two profiles come from.
  std::string origin;
  std::vector<std::string> warnings;
};

ComparisonSummary summary_of(const analysis::Comparison& comparison);

std::string render_comparison(const analysis::Comparison& comparison, const Style& style,
                              Folding folding = Folding::Folded);

std::string comparison_json(const analysis::Comparison& comparison);

/// One row for each metric of each pair, for each launch that is left over, and for each buffer.
std::string comparison_csv(const analysis::Comparison& comparison);

/// "simulated" and "measured", or "before" and "after".
std::array<std::string, 2> side_names(const analysis::Comparison& comparison);

/// As JSON and CSV spell it.
std::string verdict_name(analysis::Verdict verdict);

/// The sentence that says why a count is only PTX-level.
std::string_view explanation_of(CaveatReason reason);

}  // namespace warpsim::report
