#include "tools/run/target.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <utility>

#include "shared/support/diagnostic.h"
#include "shared/support/process.h"
#include "shared/support/text.h"
#include "tools/compile/gcc_build.h"
#include "tools/compile/gcc_flags.h"
#include "tools/launch/resolve.h"
#include "tools/plan/plan.h"
#include "tools/python/installation.h"
#include "tools/run/own_library.h"

namespace warpsim::run {
namespace {

void require_program(const std::string& name) {
  const bool is_path = name.find('/') != std::string::npos;
  if (is_path ? is_executable_file(name) : find_on_path(name).has_value()) {
    return;
  }
  if (is_executable_file(name)) {
    throw Error(DiagnosticKind::Usage, fmt::format("There is no command {} on PATH.", name),
                fmt::format("For the program in this folder, write ./{}.", name));
  }
  throw Error(
      DiagnosticKind::Usage,
      access(name.c_str(), F_OK) == 0
          ? fmt::format("{} is neither a source file nor a program that may be run.", name)
          : fmt::format("There is no file or command {}.", name),
      "Name source files (.cu, with any .cpp and .c), a .py or .launch file, or a built program.");
}

ReadyTarget prepare_command(const Target& target) {
  if (target.words.empty()) {
    throw Error(DiagnosticKind::Usage, "There is nothing to run.",
                "Name a source file such as saxpy.cu, or a built program such as ./app.");
  }
  require_program(target.words.front());
  if (!target.nvcc_flags.empty()) {
    throw Error(
        DiagnosticKind::Usage,
        fmt::format("{} is for {}, but {} is a command, not a source file.",
                    target.nvcc_flags.front().name,
                    compile::asks_for_gcc(compile::words_of(target.nvcc_flags)) ? "gcc" : "nvcc",
                    target.words.front()),
        "A command's own arguments follow its name.");
  }
  if (target.as_written) {
    throw Error(
        DiagnosticKind::Usage,
        fmt::format("--as-written changes how sources are compiled, but {} is already built.",
                    target.words.front()),
        "Name its source files, or build it with nvcc -G, which has the same effect.");
  }
  return {target.words};
}

ReadyTarget prepare_script(const Target& target) {
  const std::string& script = target.inputs.front();
  if (target.inputs.size() > 1) {
    throw Error(DiagnosticKind::Usage,
                fmt::format("A Python script runs by itself, but there are {}.",
                            listed(target.inputs, "and")),
                "Name one script. Its own arguments follow --.");
  }
  if (!target.nvcc_flags.empty() || target.as_written) {
    throw Error(
        DiagnosticKind::Usage,
        fmt::format("{} is for nvcc, but {} compiles its own kernels.",
                    target.as_written ? "--as-written" : target.nvcc_flags.front().name, script),
        target.as_written ? "To keep a Numba kernel's branches, give it cuda.jit(opt=False)."
                          : "The script's own arguments follow --.");
  }
  if (access(script.c_str(), R_OK) != 0) {
    throw Error(DiagnosticKind::Usage,
                fmt::format("{} cannot be read: {}.", script, std::strerror(errno)));
  }
  std::vector<std::string> words = {python::require_interpreter(), script};
  words.insert(words.end(), target.words.begin(), target.words.end());
  return {std::move(words)};
}

void announce_compiling(const std::string& what) {
  if (isatty(STDERR_FILENO) != 0) {
    fmt::print(stderr, "warpsim: compiling {}\n", what);
  }
}

ReadyTarget prepare_launch(const launch::Description& description, uint32_t architecture) {
  launch::Kernels kernels = launch::compile_kernels(
      description, architecture, [&] { announce_compiling(description.source.text); });
  std::vector<Diagnostic> notes;
  const plan::Plan plan = launch::resolve(description, kernels, &notes);
  std::vector<std::string> words = plan::plan_words(plan);
  words.insert(words.begin(), own_library(plan::kProgram));
  return {std::move(words), std::move(kernels.fat_binary), std::move(notes), description.counts,
          plan.shape.grid.volume() * plan.shape.block.volume()};
}

compile::Program build_sources(const Target& target, uint32_t architecture) {
  const auto announce = [&] { announce_compiling(listed(target.inputs, "and")); };
  compile::BuildRequest request{target.inputs, target.nvcc_flags, architecture, announce,
                                target.most_compilers};
  const Cache cache(user_cache_folder());
  if (compile::is_for_gcc(request)) {
    if (target.as_written) {
      request.flags.push_back({"-O", "0"});
    }
    return compile::build_with_gcc(request, cache);
  }
  if (target.as_written) {
    compile::keep_branches(request.flags);
  }
  return compile::build(request, compile::require_toolkit(), cache);
}

ReadyTarget prepare_sources(const Target& target, uint32_t architecture) {
  ReadyTarget ready{.words = target.words, .program = build_sources(target, architecture)};
  ready.words.insert(ready.words.begin(), ready.program.path);
  ready.notes = compile::explain_directives(
      target.inputs, compile::directive_flags_in(compile::words_of(target.nvcc_flags)));
  return ready;
}

}  // namespace

ReadyTarget prepare_quietly(const Target& target, uint32_t architecture) {
  if (target.launch) {
    return prepare_launch(*target.launch, architecture);
  }
  if (std::ranges::any_of(target.inputs, python::is_script)) {
    return prepare_script(target);
  }
  return target.inputs.empty() ? prepare_command(target) : prepare_sources(target, architecture);
}

ReadyTarget prepare(const Target& target, uint32_t architecture) {
  ReadyTarget ready = prepare_quietly(target, architecture);
  std::fputs(ready.program.warnings.c_str(), stderr);
  return ready;
}

}  // namespace warpsim::run
