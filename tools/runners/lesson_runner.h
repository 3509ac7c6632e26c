// Runs a lesson's kernels and programs, and attempts at its exercise, on the simulator.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "shared/gpu/gpu.h"
#include "tools/budget/budget.h"
#include "tools/learn/catalog.h"
#include "tools/learn/results.h"
#include "tools/run/options.h"
#include "tools/run/target.h"

namespace warpsim::runners {

/// Reads the words of a lesson's run, which are those of the command line. Throws an Error.
using RunParser =
    std::function<void(const std::vector<std::string>&, run::Target&, run::RunOptions&)>;

class LessonRunner {
 public:
  /// The lesson and the GPU must outlive it. `counts` wins over what the lesson chooses.
  LessonRunner(const learn::Lesson& lesson, const gpu::Gpu& gpu, run::Timeout timeout,
               std::optional<CodeLevel> counts, RunParser parse);

  /// Throws an Error if a run does not end well.
  learn::Results run_all() const;

  /// Those of the lesson's own exercise. A student's copy is not read.
  std::vector<std::string> budgets() const;

  /// Each is checked for races and the like, and has its budgets judged. Only the solution must end
  /// well; it has no timeout, and may waive findings.
  learn::Trial run_starter() const;
  learn::Trial run_solution() const;
  learn::Trial run_attempt(const std::string& folder) const;

 private:
  std::vector<std::string> words_of(const learn::Run& run) const;
  launch::Description exercise_launch() const;
  std::vector<budget::Budget> launch_budgets() const;
  learn::Trial simulate(const std::vector<std::string>& words, bool checks, run::Timeout timeout,
                        std::optional<CodeLevel> counts) const;
  learn::Trial simulate_exercise(std::vector<std::string> words, run::Timeout timeout) const;
  learn::Trial judged(learn::Trial trial) const;

  const learn::Lesson& lesson_;
  const gpu::Gpu& gpu_;
  run::Timeout timeout_;
  std::optional<CodeLevel> counts_;
  RunParser parse_;
  learn::LessonFolder folder_;
};

}  // namespace warpsim::runners
