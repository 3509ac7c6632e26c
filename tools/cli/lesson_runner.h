// Runs a lesson's kernels and programs, and attempts at its exercise, on the simulator.
#pragma once

#include <string>
#include <vector>

#include "shared/gpu/gpu.h"
#include "tools/analysis/budget.h"
#include "tools/cli/option_groups.h"
#include "tools/learn/results.h"
#include "tools/learn/shelf.h"

namespace warpsim::cli {

class LessonRunner {
 public:
  /// The lesson and the GPU must outlive it.
  LessonRunner(const learn::Lesson& lesson, const gpu::Gpu& gpu, Timeout timeout);

  /// Throws an Error if a run does not end well.
  learn::Results run_all() const;

  /// Those of the lesson's own exercise. A student's copy has no say.
  std::vector<std::string> budgets() const;

  /// Each is checked for races and the like, and has its budgets judged. Only the solution must end
  /// well; it has no timeout, and may waive findings.
  learn::Trial run_starter() const;
  learn::Trial run_solution() const;
  learn::Trial run_attempt(const std::string& folder) const;

 private:
  std::vector<std::string> words_of(const learn::Run& run) const;
  std::vector<analysis::Budget> launch_budgets() const;
  learn::Trial simulate(const std::vector<std::string>& words, bool checks, Timeout timeout) const;
  learn::Trial judged(learn::Trial trial) const;

  const learn::Lesson& lesson_;
  const gpu::Gpu& gpu_;
  Timeout timeout_;
  learn::LessonFolder folder_;
};

}  // namespace warpsim::cli
