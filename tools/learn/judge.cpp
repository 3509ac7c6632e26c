#include "tools/learn/judge.h"

#include <fmt/core.h>

#include <algorithm>

#include "tools/analysis/budget.h"

namespace warpsim::learn {

using analysis::BufferComparison;
using analysis::BufferVerdict;

bool has_results(const Profile& run) {
  return std::ranges::any_of(run.buffers, &BufferRecord::changed);
}

std::vector<BufferComparison> wrong_results(const Profile& attempt, const Profile& reference) {
  const std::vector<BufferComparison> all = analysis::compare_buffers(reference, attempt);
  std::vector<BufferComparison> wrong;
  for (const BufferRecord& buffer : reference.buffers) {
    const auto found = std::ranges::find(all, &buffer, &BufferComparison::buffer);
    const BufferComparison row =
        found == all.end() ? BufferComparison{&buffer, true, BufferVerdict::Unpaired} : *found;
    if (buffer.changed && row.verdict != BufferVerdict::Equal &&
        row.verdict != BufferVerdict::Near) {
      wrong.push_back(row);
    }
  }
  return wrong;
}

Grade grade_of(const Profile& attempt, const Profile& reference) {
  if (attempt.launches.empty() || !attempt.failures.empty() ||
      !std::ranges::all_of(attempt.findings, &Diagnostic::is_note)) {
    return Grade::Faulty;
  }
  if (!wrong_results(attempt, reference).empty()) {
    return Grade::Wrong;
  }
  return analysis::all_met(attempt.budgets) ? Grade::Solved : Grade::OverBudget;
}

std::vector<Diagnostic> flaws_of_exercise(const Profile& starter, const Profile& solution) {
  std::vector<Diagnostic> flaws = starter.failures;
  if (grade_of(starter, solution) == Grade::Solved) {
    flaws.push_back({.cause = "The starter passes as it is, so there is nothing to solve."});
  }
  if (!has_results(solution)) {
    flaws.push_back({.cause = "The solution changes no buffer, so any results would pass."});
  }
  for (const BudgetResult& budget : solution.budgets) {
    if (budget.verdict != BudgetVerdict::Met) {
      flaws.push_back({.cause = fmt::format("The solution misses {}.", budget.requirement)});
    }
  }
  return flaws;
}

}  // namespace warpsim::learn
