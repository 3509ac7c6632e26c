// warpsim run: simulates a target, and explains the counters.
#include <unistd.h>

#include <cstdio>

#include "tools/cli/budgets.h"
#include "tools/cli/commands.h"
#include "tools/cli/gpu_choice.h"
#include "tools/cli/outcome.h"
#include "tools/cli/output_files.h"
#include "tools/cli/simulate.h"
#include "tools/report/terminal.h"

namespace warpsim::cli {
namespace {

constexpr const char* kIntroduction =
    R"(Simulates a CUDA program, and explains what its warps did.

Usage: warpsim run [OPTIONS] SOURCE... [NVCC FLAGS] [-- ARGUMENTS]
       warpsim run [OPTIONS] COMMAND [ARGUMENTS]
       warpsim run [OPTIONS] FILE.launch

  warpsim run saxpy.cu util.cpp -DN=4096 -- 1000    compiles and runs
  warpsim run ./app 1000                            a program linked with -cudart shared
  warpsim run ctest                                 any command; all its processes count
  warpsim run saxpy.launch --arg n=4096             one kernel, with no host code

The exit status is 125 if warpsim could not do its job, 124 after a deadlock or the timeout,
128 + n if the program died of signal n, else the program's own, or 1 for a missed --require.
)";

}  // namespace

int run_command(Words words) {
  OptionSet set(kIntroduction);
  RunOptions options;
  OutputOptions output;
  Budgets budgets;
  Target target;
  add_simulation_options(set, options);
  add_launch_options(set, options);
  add_budget_option(set, budgets);
  add_output_options(set, output);
  add_dot_option(set, output);
  add_timeline_option(set, output);
  if (!set.parse(words, add_target(set, target))) {
    return 0;
  }
  add_budgets_of(target, budgets);
  options.output_is_taken = output.takes_standard_output();

  const gpu::Gpu& gpu = gpu_named(options.settings.gpu);
  const ReadyTarget ready = prepare(target, architecture_to_compile(gpu));
  Outcome outcome = run_on(simulator(gpu), ready, options);
  outcome.profile.budgets = analysis::judge(budgets, outcome.profile);
  save_profile(outcome.profile, output);
  const report::Style style = report::Style::of(STDERR_FILENO);
  std::fputs(report::render_report(outcome.profile, style, outcome.launches_left_out).c_str(),
             stderr);
  return exit_status(outcome, target);
}

}  // namespace warpsim::cli
