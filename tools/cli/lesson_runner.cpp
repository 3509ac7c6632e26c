#include "tools/cli/lesson_runner.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <utility>

#include "tools/analysis/waivers.h"
#include "tools/cli/budgets.h"
#include "tools/cli/gpu_choice.h"
#include "tools/cli/simulate.h"
#include "tools/launch/launch_file.h"

namespace warpsim::cli {
namespace {

/// Throws the first thing that went wrong.
Outcome ended_well(Outcome outcome, const std::string& what) {
  const Profile& profile = outcome.profile;
  for (const std::vector<Diagnostic>* diagnostics : {&profile.failures, &profile.findings}) {
    for (const Diagnostic& diagnostic : *diagnostics) {
      if (!diagnostic.is_note()) {
        throw Error(diagnostic);
      }
    }
  }
  if (const int status = exit_status(outcome); status != 0) {
    throw Error(DiagnosticKind::BadInput,
                fmt::format("The lesson's {} ended with status {}.", what, status));
  }
  return outcome;
}

}  // namespace

LessonRunner::LessonRunner(const learn::Lesson& lesson, const gpu::Gpu& gpu)
    : lesson_(lesson),
      gpu_(gpu),
      folder_(lesson),
      nowhere_(open("/dev/null", O_WRONLY | O_CLOEXEC)) {}

learn::Results LessonRunner::run_all() const {
  learn::Results results{.lesson = lesson_, .gpu_name = gpu_.name};
  for (const learn::Run& run : lesson_.runs) {
    launch::blaming({.origin = run.origin}, [&] {
      Outcome outcome = simulate(words_of(run), nowhere_.number());
      analysis::drop_unset_reads_of_races(outcome.profile);
      const bool shows_bugs = lesson_.checks && outcome.profile.failures.empty();
      results.profiles[run.name] =
          (shows_bugs ? outcome : ended_well(outcome, "run " + run.name)).profile;
    });
  }
  return results;
}

std::vector<std::string> LessonRunner::budgets() const {
  std::vector<std::string> texts;
  if (lesson_.has_exercise()) {
    const launch::Description exercise =
        launch::read_launch_file(folder_.file(learn::kExerciseLaunch));
    for (const launch::Setting& requirement : exercise.requirements) {
      texts.push_back(
          launch::blaming(requirement, [&] { return analysis::Budget(requirement.text).text(); }));
    }
  }
  return texts;
}

Outcome LessonRunner::run_starter() const {
  return judged(simulate({folder_.file(learn::kExerciseLaunch)}, nowhere_.number()));
}

Outcome LessonRunner::run_solution() const {
  std::vector<std::string> words = {folder_.file(learn::kSolutionLaunch)};
  if (!lesson_.files.contains(learn::kSolutionLaunch)) {
    words = {folder_.file(learn::kExerciseLaunch), folder_.file(learn::kSolutionSource)};
  }
  return judged(ended_well(simulate(words, nowhere_.number()), "solution"));
}

Outcome LessonRunner::run_attempt(const std::string& folder, int output) const {
  const std::string path = fmt::format("{}/{}", folder, learn::kExerciseLaunch);
  return judged(simulate({path.starts_with('-') ? "./" + path : path}, output));
}

std::vector<std::string> LessonRunner::words_of(const learn::Run& run) const {
  std::vector<std::string> words = split_words(run.words);
  for (std::string& word : words) {
    if (lesson_.files.contains(word) || is_input_file(word)) {
      word = folder_.file(word);
    }
  }
  return words;
}

Outcome LessonRunner::simulate(const std::vector<std::string>& words, int output) const {
  OptionSet set("The words of a lesson's @run.\n");
  RunOptions options;
  Target target;
  add_profile_options(set, options);
  add_launch_options(set, options);
  if (!set.parse(words, add_target(set, target)) || (!target.launch && target.inputs.empty())) {
    throw Error(DiagnosticKind::BadInput, "A run must name a launch file or a source.");
  }
  options.settings.keep_buffers = true;
  options.settings.checks = lesson_.checks;
  options.streams.output = output;
  return run_on(simulator(gpu_), prepare(target, architecture_to_compile(gpu_)), options);
}

Outcome LessonRunner::judged(Outcome outcome) const {
  for (const std::string& budget : budgets()) {
    outcome.profile.budgets.push_back(analysis::judge(analysis::Budget(budget), outcome.profile));
  }
  return outcome;
}

}  // namespace warpsim::cli
