#include "tools/runners/lesson_runner.h"

#include <fmt/core.h>

#include <utility>

#include "tools/findings/waivers.h"
#include "tools/launch/launch_file.h"
#include "tools/launch/syntax.h"
#include "tools/learn/quantities.h"
#include "tools/run/captured_output.h"
#include "tools/run/gpu_choice.h"
#include "tools/run/outcome.h"
#include "tools/run/simulate.h"

namespace warpsim::runners {
namespace {

using namespace run;
using learn::Trial;

/// Throws the first thing that went wrong.
Trial ended_well(Trial trial, const std::string& what) {
  const Profile& profile = trial.profile;
  for (const std::vector<Diagnostic>* diagnostics : {&profile.failures, &profile.findings}) {
    for (const Diagnostic& diagnostic : *diagnostics) {
      if (!diagnostic.is_note()) {
        throw Error(diagnostic);
      }
    }
  }
  if (trial.status != 0) {
    throw Error(DiagnosticKind::BadInput,
                fmt::format("The lesson's {} ended with status {}.", what, trial.status));
  }
  return trial;
}

}  // namespace

LessonRunner::LessonRunner(const learn::Lesson& lesson, const gpu::Gpu& gpu, Timeout timeout,
                           std::optional<CodeLevel> counts, RunParser parse)
    : lesson_(lesson),
      gpu_(gpu),
      timeout_(timeout),
      counts_(counts),
      parse_(std::move(parse)),
      folder_(lesson) {}

learn::Results LessonRunner::run_all() const {
  learn::Results results{
      .lesson = lesson_, .gpu_name = gpu_.name, .gpu_figures = learn::figures_of(gpu_)};
  for (const learn::Run& run : lesson_.runs) {
    launch::blaming({.origin = run.origin}, [&] {
      Trial trial = simulate(words_of(run), lesson_.checks, timeout_, counts_);
      const bool shows_bugs = lesson_.checks && trial.profile.failures.empty();
      results.trials[run.name] =
          shows_bugs ? std::move(trial) : ended_well(std::move(trial), "run " + run.name);
    });
  }
  return results;
}

std::vector<std::string> LessonRunner::budgets() const {
  std::vector<std::string> texts;
  for (const budget::Budget& budget : launch_budgets()) {
    texts.push_back(budget.text());
  }
  for (const Expression& requirement : lesson_.requirements) {
    texts.push_back(requirement.text());
  }
  return texts;
}

Trial LessonRunner::run_starter() const {
  return judged(simulate_exercise({folder_.file(lesson_.exercise_file())}, timeout_));
}

Trial LessonRunner::run_solution() const {
  std::vector<std::string> words = {folder_.file(lesson_.solution_source())};
  if (lesson_.files.contains(learn::kSolutionLaunch)) {
    words = {folder_.file(learn::kSolutionLaunch)};
  } else if (lesson_.files.contains(learn::kExerciseLaunch)) {
    words.push_back(folder_.file(learn::kExerciseLaunch));
  }
  Trial solution = simulate_exercise(words, std::nullopt);
  findings::filter_findings(solution.profile, {});
  return judged(ended_well(std::move(solution), "solution"));
}

Trial LessonRunner::run_attempt(const std::string& folder) const {
  const std::string path = fmt::format("{}/{}", folder, lesson_.exercise_file());
  return judged(simulate_exercise({path.starts_with('-') ? "./" + path : path}, timeout_));
}

launch::Description LessonRunner::exercise_launch() const {
  return lesson_.has_exercise() && lesson_.files.contains(learn::kExerciseLaunch)
             ? launch::read_launch_file(folder_.file(learn::kExerciseLaunch))
             : launch::Description{};
}

std::vector<budget::Budget> LessonRunner::launch_budgets() const {
  const launch::Description exercise = exercise_launch();
  std::vector<budget::Budget> budgets;
  budgets.reserve(exercise.requirements.size());
  for (const launch::Setting& requirement : exercise.requirements) {
    budgets.push_back(
        launch::blaming(requirement, [&] { return budget::Budget(requirement.text); }));
  }
  return budgets;
}

std::vector<std::string> LessonRunner::words_of(const learn::Run& run) const {
  std::vector<std::string> words = launch::split_words(run.words);
  for (std::string& word : words) {
    if (lesson_.files.contains(word) || launch::is_input_file(word)) {
      word = folder_.file(word);
    }
  }
  return words;
}

Trial LessonRunner::simulate(const std::vector<std::string>& words, bool checks, Timeout timeout,
                             std::optional<CodeLevel> counts) const {
  RunOptions options{.timeout = timeout};
  Target target;
  parse_(words, target, options);
  if (target.launch) {
    target.launch->has_stored_flags = true;
  }
  options.settings.counts = lesson_.counts;
  if (counts) {
    options.counts = counts;
  }
  options.settings.keep_buffers = true;
  options.settings.checks = checks;
  const CapturedOutput output;
  options.streams.output = output.descriptor();
  Outcome outcome =
      run_on(simulator(gpu_), prepare(target, architecture_to_compile(gpu_)), options);
  findings::drop_unset_reads_of_races(outcome.profile);
  const int status = exit_status(outcome);
  return {std::move(outcome.profile), output.text(), status};
}

/// The budget is for the code that the lesson's own files count, whatever a student's copy says.
Trial LessonRunner::simulate_exercise(std::vector<std::string> words, Timeout timeout) const {
  words.insert(words.end(), lesson_.exercise_flags.begin(), lesson_.exercise_flags.end());
  return simulate(words, /*checks=*/true, timeout,
                  counts_.value_or(exercise_launch().counts.value_or(lesson_.counts)));
}

Trial LessonRunner::judged(Trial trial) const {
  Profile& profile = trial.profile;
  profile.budgets = budget::judge(launch_budgets(), profile);
  for (const Expression& requirement : lesson_.requirements) {
    profile.budgets.push_back(learn::judge_whole(lesson_, requirement, profile));
  }
  return trial;
}

}  // namespace warpsim::runners
