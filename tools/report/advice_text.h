// Advice in plain words, for someone who has never seen a profiler.
#pragma once

#include <string>
#include <string_view>

#include "tools/analysis/advice.h"

namespace warpsim::report {

struct AdviceText {
  /// What happens, with its numbers.
  std::string pattern;
  /// What would help.
  std::string remedy;
};

/// The usual name of a problem, which a student can look up: "bank conflict".
std::string_view name_of(analysis::Problem problem);

/// The built-in lesson that teaches the problem and its way out.
std::string_view lesson_for(const analysis::Advice& advice);

AdviceText text_of(const analysis::Advice& advice, const analysis::KernelSummary& summary);

}  // namespace warpsim::report
