// warpsim-gcc GCC WORDS...: where a build calls gcc, g++ or gfortran during a run, the auditor
// starts this instead. It becomes that compiler, with the flags that kernels from directives need.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <exception>
#include <filesystem>

#include "shared/records/folder.h"
#include "shared/records/recorder.h"
#include "shared/support/diagnostic.h"
#include "shared/support/exit_status.h"
#include "tools/compile/build.h"
#include "tools/compile/gcc.h"
#include "tools/compile/gcc_flags.h"

namespace warpsim::compile {
namespace {

using Words = std::vector<std::string>;

/// Whether the compiler only reads the sources, as for a list of their headers.
bool makes_no_code(const Words& words) {
  return std::ranges::any_of(words, [](const std::string& word) {
    return word == "-E" || word == "-M" || word == "-MM" || word == "-fsyntax-only";
  });
}

/// Adds to `notes` for each source whose directives are ignored. True if those of one are not.
bool has_offloading_source(const Words& words, std::vector<Diagnostic>& notes) {
  const DirectiveFlags flags = directive_flags_in(words);
  bool found = false;
  for (const std::string& word : words) {
    if (is_source_file(word) || is_fortran_file(word)) {
      const Directives directives = directives_in(word);
      found = found || directives.offload_with(flags);
      if (const auto note = explain_ignored(word, directives, flags)) {
        notes.push_back(*note);
      }
    }
  }
  return found;
}

/// A link does not show whether its objects have kernels. The flags do no harm where they have
/// none.
Words adapted(const std::string& driver, Words words) {
  if (makes_no_code(words)) {
    return words;
  }
  const RunSettings settings = settings_of_this_process();
  std::vector<Diagnostic> notes;
  const bool offloads = has_offloading_source(words, notes);
  if (directive_flags_in(words).any()) {
    const bool can_offload = !examine_gcc(driver).offload_compiler.empty();
    if (can_offload) {
      const bool is_fortran = std::filesystem::canonical(driver).filename().string().find(
                                  "gfortran") != std::string::npos;
      words = for_offloading(words, settings.architecture, is_fortran);
    }
    if (offloads) {
      notes.push_back(can_offload
                          ? Diagnostic{.cause = "warpsim gave gcc what kernels from directives "
                                                "need: line information, the device's own "
                                                "libraries, and an architecture that ptxas takes."}
                          : explain_missing_offload_compiler(driver));
    }
  }
  if (!notes.empty()) {
    Recorder recorder(settings);
    for (const Diagnostic& note : notes) {
      recorder.add(note);
    }
  }
  return words;
}

void become(std::string driver, Words words) {
  std::vector<char*> pointers = {driver.data()};
  for (std::string& word : words) {
    pointers.push_back(word.data());
  }
  pointers.push_back(nullptr);
  execv(driver.c_str(), pointers.data());
  std::perror(driver.c_str());
}

}  // namespace
}  // namespace warpsim::compile

int main(int argc, char** argv) {
  // If the build tool ignored it, the system would discard the status of what is asked of gcc.
  std::signal(SIGCHLD, SIG_DFL);
  try {
    setenv(warpsim::run_folder::kAdaptedVariable, "1", 1);
    if (argc >= 2) {
      warpsim::compile::become(argv[1],
                               warpsim::compile::adapted(argv[1], {argv + 2, argv + argc}));
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "warpsim: %s\n", error.what());
  }
  return warpsim::kStatusFailure;
}
