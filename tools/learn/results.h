// What a lesson's runs gave: the values of its expressions, and whether its claims hold.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shared/profile/profile.h"
#include "tools/learn/lesson.h"

namespace warpsim::learn {

/// In braces, this stands for the GPU's name and is no expression.
inline constexpr std::string_view kGpuName = "gpu";

/// All that may follow "RUN." in the lesson's expressions.
std::vector<std::string> quantities_of(const Lesson& lesson);

struct Results {
  const Lesson& lesson;
  /// By the name of the run.
  std::map<std::string, Profile, std::less<>> profiles;
  std::string gpu_name;

  /// NaN where a run lacks a quantity. The metrics of a run's launches are combined.
  double value_of(const Expression& expression) const;

  /// A diagnostic for each claim that does not hold, with the values in it.
  std::vector<Diagnostic> broken_claims() const;

  /// All runs as one profile, in which each kernel is named after its run too.
  Profile joined() const;
};

}  // namespace warpsim::learn
