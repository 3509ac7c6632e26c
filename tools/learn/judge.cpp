#include "tools/learn/judge.h"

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
  const auto is_fault = [](const Diagnostic& found) { return found.kind != DiagnosticKind::Note; };
  if (attempt.launches.empty() || !attempt.failures.empty() ||
      std::ranges::any_of(attempt.findings, is_fault)) {
    return Grade::Faulty;
  }
  if (!wrong_results(attempt, reference).empty()) {
    return Grade::Wrong;
  }
  return analysis::all_met(attempt.budgets) ? Grade::Solved : Grade::OverBudget;
}

}  // namespace warpsim::learn
