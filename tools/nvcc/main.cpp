// warpsim-nvcc NVCC WORDS...: where a Makefile or a CMake project calls nvcc during a run, the
// auditor starts this instead. It calls that nvcc with the flags that a simulation needs. It
// stands in for a ptxas likewise.
#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <exception>
#include <filesystem>

#include "shared/records/folder.h"
#include "shared/records/recorder.h"
#include "shared/support/diagnostic.h"
#include "shared/support/exit_status.h"
#include "shared/support/process.h"
#include "tools/compile/architectures.h"
#include "tools/compile/build.h"
#include "tools/compile/old_code.h"
#include "tools/nvcc/assembler.h"

namespace warpsim::compile {
namespace {

/// tools/python/startup/adapt_pycuda.py adds this flag. PyCUDA's calls are no build of the user's.
bool is_pycudas_flag(const std::string& word) { return word.starts_with("-DWARPSIM_CACHE_KEY="); }

int run_adapted(const std::string& nvcc, const std::vector<std::string>& words) {
  const RunSettings settings = settings_of_this_process();
  Adaptation adaptation = adapt(read_build_flags(words), settings.architecture, {.nvcc = nvcc});
  if (std::ranges::any_of(words, is_source_file) && std::ranges::none_of(words, is_pycudas_flag)) {
    adaptation.changes.push_back(fmt::format(
        "warpsim gave nvcc what a simulation needs: the shared runtime, line information, PTX, "
        "--extended-lambda, and sm_{} where the build named no architecture or the native one.",
        settings.architecture));
  }

  std::vector<std::string> command = words_of(adaptation.flags);
  command.insert(command.begin(), nvcc);
  if (std::ranges::count(words, "-cubin") + std::ranges::count(words, "--cubin") != 0) {
    setenv(run_folder::kAdaptedVariable, run_folder::kAdaptedForCubin, 1);
  }
  const NvccRun result = run_nvcc(
      {.words = command, .environment = {{kAppendedFlagsVariable, settings.appended_nvcc_flags}}});
  std::fwrite(result.output.data(), 1, result.output.size(), stdout);
  std::fwrite(result.errors.data(), 1, result.errors.size(), stderr);
  adaptation.changes.insert(adaptation.changes.end(), result.changes.begin(), result.changes.end());
  if (!result.exit.succeeded()) {
    adaptation.changes.push_back(remedy_for(result.output + result.errors));
  }
  Recorder recorder(settings);
  for (const std::string& change : adaptation.changes) {
    if (!change.empty()) {
      recorder.add(Diagnostic{.cause = change});
    }
  }
  return result.exit.signal != 0 ? kStatusSignalBase + result.exit.signal : result.exit.code;
}

}  // namespace
}  // namespace warpsim::compile

int main(int argc, char** argv) {
  // If the build tool ignored it, the system would discard nvcc's status.
  std::signal(SIGCHLD, SIG_DFL);
  try {
    setenv(warpsim::run_folder::kAdaptedVariable, "1", 1);
    if (argc < 2) {
      return warpsim::kStatusFailure;
    }
    const std::vector<std::string> words(argv + 2, argv + argc);
    return std::filesystem::path(argv[1]).filename() == "ptxas"
               ? warpsim::compile::run_assembler(argv[1], words)
               : warpsim::compile::run_adapted(argv[1], words);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "warpsim: %s\n", error.what());
    return warpsim::kStatusFailure;
  }
}
