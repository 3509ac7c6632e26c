// Runs a lesson's kernels, and attempts at its exercise, on the simulator.
#pragma once

#include <string>
#include <vector>

#include "shared/gpu/gpu.h"
#include "tools/cli/outcome.h"
#include "tools/learn/results.h"
#include "tools/learn/shelf.h"

namespace warpsim::cli {

class LessonRunner {
 public:
  /// Both must outlive it.
  LessonRunner(const learn::Lesson& lesson, const gpu::Gpu& gpu);

  /// Throws an Error if a run does not end well.
  learn::Results run_all() const;

  /// Those of the lesson's own exercise. A student's copy has no say.
  std::vector<std::string> budgets() const;

  /// Each has its budgets judged. Only the solution must end well.
  Outcome run_starter() const;
  Outcome run_solution() const;
  /// What the kernel prints goes to `output`.
  Outcome run_attempt(const std::string& folder, int output) const;

 private:
  std::vector<std::string> words_of(const learn::Run& run) const;
  Outcome simulate(const std::vector<std::string>& words, int output) const;
  Outcome judged(Outcome outcome) const;

  const learn::Lesson& lesson_;
  const gpu::Gpu& gpu_;
  learn::LessonFolder folder_;
  Descriptor nowhere_;
};

}  // namespace warpsim::cli
