#include "tools/cli/target.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

#include "shared/diagnostic.h"
#include "shared/process.h"
#include "shared/text.h"

namespace warpsim::cli {
namespace {

void take_target_words(Words& words, Target& target) {
  const std::string& word = words.front();
  if (word == "--") {
    target.words.assign(words.begin() + 1, words.end());
    words = {};
  } else if (word.starts_with('-')) {
    if (const std::optional<compile::NvccFlag> flag = compile::take_nvcc_flag(words)) {
      target.nvcc_flags.push_back(*flag);
    }
  } else if (compile::is_source_file(word) || compile::is_linker_input(word)) {
    target.inputs.push_back(word);
    words = words.subspan(1);
  } else if (target.inputs.empty()) {
    target.words.assign(words.begin(), words.end());
    words = {};
  } else {
    throw Error(DiagnosticKind::Usage, fmt::format("{} is not a source file.", word),
                fmt::format("The program's own arguments follow --, as in `{} -- {}`.",
                            target.inputs.front(), word));
  }
}

void require_program(const std::string& name) {
  const bool is_path = name.find('/') != std::string::npos;
  if (is_path ? is_executable_file(name) : find_on_path(name).has_value()) {
    return;
  }
  if (is_executable_file(name)) {
    throw Error(DiagnosticKind::Usage, fmt::format("There is no command {} on PATH.", name),
                fmt::format("For the program in this folder, write ./{}.", name));
  }
  throw Error(DiagnosticKind::Usage,
              access(name.c_str(), F_OK) == 0
                  ? fmt::format("{} is neither a source file nor a program that may be run.", name)
                  : fmt::format("There is no file or command {}.", name),
              "Name source files (.cu, with any .cpp and .c), or a built program.");
}

ReadyTarget prepare_command(const Target& target) {
  if (target.words.empty()) {
    throw Error(DiagnosticKind::Usage, "There is nothing to run.",
                "Name a source file such as saxpy.cu, or a built program such as ./app.");
  }
  require_program(target.words.front());
  if (!target.nvcc_flags.empty()) {
    throw Error(DiagnosticKind::Usage,
                fmt::format("{} is for nvcc, but {} is a command, not a source file.",
                            target.nvcc_flags.front().name, target.words.front()),
                "A command's own arguments follow its name.");
  }
  return {target.words};
}

ReadyTarget prepare_sources(const Target& target, uint32_t architecture) {
  const auto announce = [&] {
    if (isatty(STDERR_FILENO) != 0) {
      fmt::print(stderr, "warpsim: compiling {}\n", listed(target.inputs, "and"));
    }
  };
  compile::Program program =
      compile::build({target.inputs, target.nvcc_flags, architecture, announce},
                     compile::require_toolkit(), compile::Cache(compile::user_cache_folder()));
  std::fputs(program.warnings.c_str(), stderr);

  std::vector<std::string> words = target.words;
  words.insert(words.begin(), program.path);
  return {std::move(words), std::move(program)};
}

}  // namespace

Operands add_target(OptionSet& set, Target& target) {
  set.add({.name = "nvcc-flags",
           .value_name = "'FLAGS'",
           .help =
               "more flags for nvcc; its everyday ones (-D, -I, -O3, -G, -std, -arch, -l and so "
               "on) can be given as they are",
           .accept =
               [&](const std::string& text) {
                 const compile::NvccFlags more = compile::read_nvcc_flags(split_words(text));
                 target.nvcc_flags.insert(target.nvcc_flags.end(), more.begin(), more.end());
               },
           .repeatable = true});
  return {.take = [&](Words& words) { take_target_words(words, target); },
          .flags = compile::nvcc_flag_names(),
          .advice =
              "Other flags for nvcc go in --nvcc-flags, the host compiler's in -Xcompiler, and the "
              "program's own after --."};
}

ReadyTarget prepare(const Target& target, uint32_t architecture) {
  return target.inputs.empty() ? prepare_command(target) : prepare_sources(target, architecture);
}

}  // namespace warpsim::cli
