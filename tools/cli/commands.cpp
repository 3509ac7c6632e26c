#include "tools/cli/commands.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>

#include "shared/support/exit_status.h"
#include "shared/support/text.h"
#include "tools/cli/target_options.h"
#include "tools/compile/toolkit.h"
#include "tools/terminal/terminal.h"

namespace warpsim::cli {
namespace {

struct CommandInfo {
  const char* name;
  const char* summary;
  int (*run)(Words);
};

constexpr std::array kCommands = {
    CommandInfo{"run", "simulate a CUDA program, and explain what its warps did", run_command},
    CommandInfo{"check", "find memory errors, races, unset reads and misused barriers",
                check_command},
    CommandInfo{"measure", "run it on a real GPU, and read the counters", measure_command},
    CommandInfo{"compare", "show simulated beside measured, or before beside after",
                compare_command},
    CommandInfo{"trace", "follow one warp step by step, with its lanes and values", trace_command},
    CommandInfo{"report", "make a page with pictures from a saved profile", report_command},
    CommandInfo{"occupancy", "calculate how many thread blocks run at once, and what limits them",
                occupancy_command},
    CommandInfo{"devices", "list the GPUs that can be simulated, or describe your own",
                devices_command},
    CommandInfo{"calibrate", "measure your GPU's rates, for better estimates of time",
                calibrate_command},
    CommandInfo{"sweep", "show a table over block sizes, arguments, macros or GPUs", sweep_command},
    CommandInfo{"metrics", "say what each metric means, and its name in Nsight Compute",
                metrics_command},
    CommandInfo{"learn", "read a lesson whose kernels run, and solve its exercise", learn_command},
    CommandInfo{"doctor", "say what this machine has, and how to fix what is missing",
                doctor_command},
};

std::string overview() {
  std::string text =
      "warpsim runs a CUDA program on the CPU, and tells what a GPU does with it.\n\n"
      "Usage: warpsim COMMAND ...\n\n";
  for (const CommandInfo& command : kCommands) {
    text += fmt::format("  {:11}{}\n", command.name, command.summary);
  }
  return text +
         "\nStart with `warpsim run program.cu`. `warpsim COMMAND --help` lists the options,\n"
         "and `warpsim --version` gives the version.\n";
}

[[noreturn]] void reject_command(const std::string& word) {
  std::vector<std::string> names;
  names.reserve(kCommands.size());
  for (const CommandInfo& command : kCommands) {
    names.emplace_back(command.name);
  }
  std::string remedy = did_you_mean(
      word, word.starts_with('-') ? std::vector<std::string>{"--help", "--version"} : names);
  if (is_target_file(word) || word.find('/') != std::string::npos) {
    remedy = fmt::format("To simulate it, use `warpsim run {}`.", word);
  } else if (remedy.empty()) {
    remedy = fmt::format("The first word must be {}.", listed(names, "or"));
  }
  throw Error(DiagnosticKind::Usage, fmt::format("There is no command {}.", word), remedy);
}

int choose_and_run(Words words) {
  if (words.empty()) {
    fmt::print(stderr, "{}", overview());
    return kStatusFailure;
  }
  const std::string& first = words.front();
  if (first == "--version" || first == "version") {
    fmt::print("warpsim {}\nfor CUDA {}\n", WARPSIM_VERSION, compile::cuda_major());
    return 0;
  }
  if (first == "help" && words.size() > 1) {
    return choose_and_run(std::vector<std::string>{words[1], "--help"});
  }
  if (first == "help" || first == "--help" || first == "-h") {
    fmt::print("{}", overview());
    return 0;
  }
  for (const CommandInfo& command : kCommands) {
    if (first == command.name) {
      return command.run(words.subspan(1));
    }
  }
  reject_command(first);
}

int fail(const Diagnostic& diagnostic) {
  std::fputs(
      terminal::render_diagnostic(diagnostic, terminal::TerminalInfo::of(STDERR_FILENO)).c_str(),
      stderr);
  return kStatusFailure;
}

}  // namespace

int dispatch(Words words) {
  // If the parent ignored it, the system would discard the status of every child.
  std::signal(SIGCHLD, SIG_DFL);
  try {
    return choose_and_run(words);
  } catch (const Error& error) {
    return fail(error.diagnostic());
  } catch (const std::bad_alloc&) {
    return fail({.kind = DiagnosticKind::System,
                 .cause = "warpsim ran out of memory.",
                 .remedy = "Raise the limit on memory, or give it less: fewer launches with "
                           "--launch-count, or a smaller file."});
  } catch (const std::exception& error) {
    return fail({.kind = DiagnosticKind::System, .cause = error.what()});
  }
}

}  // namespace warpsim::cli
