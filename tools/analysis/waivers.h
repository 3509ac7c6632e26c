// Which findings the user wants to hear of.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "shared/profile/profile.h"

namespace warpsim::analysis {

/// A line that has this in a comment is not reported. Kinds may follow it, to waive only those.
inline constexpr std::string_view kWaiverMark = "warpsim-ignore";

struct FindingFilter {
  /// Empty for all.
  std::set<DiagnosticKind> only;
  std::set<DiagnosticKind> ignored;
  /// Each file is the end of a path.
  std::vector<SourceLocation> waived_lines;
};

/// Removes the findings that are not wanted, and tells how many they were. Notes stay.
size_t filter_findings(Profile& profile, const FindingFilter& filter);

}  // namespace warpsim::analysis
