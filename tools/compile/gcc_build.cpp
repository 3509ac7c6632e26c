#include "tools/compile/gcc_build.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <iterator>

#include "shared/support/diagnostic.h"
#include "shared/support/text.h"
#include "tools/compile/dependencies.h"
#include "tools/compile/gcc.h"
#include "tools/compile/gcc_flags.h"
#include "tools/compile/program_cache.h"

namespace warpsim::compile {
namespace {

using Words = std::vector<std::string>;

bool is_cxx_file(const std::string& path) { return is_source_file(path) && !path.ends_with(".c"); }

/// The driver that links the inputs' run-time libraries. Each compiles all three languages.
const char* driver_for(const Words& inputs) {
  return std::ranges::any_of(inputs, is_fortran_file) ? "gfortran"
         : std::ranges::any_of(inputs, is_cxx_file)   ? "g++"
                                                      : "gcc";
}

/// One build: gcc for each source in turn, since one in Fortran needs the modules of those before
/// it, and once more to link.
class Compilation {
 public:
  Compilation(const Gcc& gcc, const Words& flags, const TemporaryFolder& build_folder)
      : gcc_(gcc), flags_(flags), build_folder_(build_folder) {}

  BuildLog make(const Words& inputs, const std::string& program) {
    Words link;
    for (const std::string& input : inputs) {
      link.push_back(is_linker_input(input) ? input : compile(input, link.size()));
    }
    // The table of kernels is not position-independent, which the linker would warn about.
    link.insert(link.end(), {"-no-pie", "-o", program});
    Words libraries = {"-lm"};
    if (std::ranges::any_of(inputs, is_cxx_file)) {
      libraries.emplace_back("-lstdc++");
    }
    accept(gcc(link, libraries), "link the program");
    return log_;
  }

 private:
  /// Returns the object's path.
  std::string compile(const std::string& source, size_t number) {
    std::string object = build_folder_.file(fmt::format("source{}.o", number));
    const std::string rule = object + ".d";
    if (is_fortran_file(source)) {
      accept(gcc({"-c", source, "-o", object, "-J", build_folder_.path()}), "compile " + source);
      // gfortran lists what it includes only with its preprocessor, which may change the source.
      gcc({"-M", source, "-MF", rule, "-J", build_folder_.path()}, {"-cpp"});
    } else {
      // g++ would take C for C++.
      accept(gcc({"-c", "-x", is_cxx_file(source) ? "c++" : "c", source, "-o", object, "-MD", "-MF",
                  rule}),
             "compile " + source);
    }
    std::ranges::copy(prerequisites_of(try_read_file(rule).value_or("")),
                      std::back_inserter(log_.files_read));
    return object;
  }

  Captured gcc(Words words, const Words& last = {}) const {
    words.insert(words.begin(), gcc_.driver);
    words.insert(words.end(), flags_.begin(), flags_.end());
    words.insert(words.end(), last.begin(), last.end());
    return run_captured({.words = words});
  }

  void accept(const Captured& result, const std::string& task) {
    const std::string words = result.output + result.errors;
    if (!result.exit.succeeded()) {
      throw Error(DiagnosticKind::CompileError,
                  fmt::format("{} could not {}:\n{}", file_name(gcc_.driver), task,
                              words.empty() ? "It ended without a word." : trimmed(words)));
    }
    log_.warnings += words;
  }

  const Gcc& gcc_;
  const Words& flags_;
  const TemporaryFolder& build_folder_;
  BuildLog log_;
};

}  // namespace

bool is_for_gcc(const BuildRequest& request) {
  return asks_for_gcc(request.inputs) || asks_for_gcc(words_of(request.flags));
}

Program build_with_gcc(const BuildRequest& request, const Cache& cache) {
  const Words& inputs = request.inputs;
  require_readable(inputs);
  for (const std::string& input : inputs) {
    if (input.ends_with(".cu")) {
      throw Error(
          DiagnosticKind::Usage,
          fmt::format("{} is for nvcc, but Fortran and directives are built by gcc.", input),
          "For OpenMP in a CUDA program's host code, use -Xcompiler -fopenmp. To mix the "
          "two compilers, write a Makefile and use `warpsim run make`.");
    }
  }

  Words flags = gcc_words_of(request.flags);
  // nvcc optimizes device code unasked. Without it gcc keeps every variable in local memory.
  flags.insert(flags.begin(), "-O2");
  const bool offloads = directive_flags_in(flags).any();
  const Gcc gcc = require_gcc(driver_for(inputs), offloads);
  flags = offloads ? for_offloading(flags, request.architecture,
                                    std::ranges::any_of(inputs, is_fortran_file))
                   : flags;

  Words words = flags;
  words.insert(words.end(), inputs.begin(), inputs.end());
  const Product product{.name = std::filesystem::path(inputs.front()).stem(),
                        .recipe = recipe_of(words, {gcc.driver, gcc.offload_compiler})};
  return find_or_make(request, product, cache,
                      [&](const TemporaryFolder& build_folder, const std::string& path) {
                        return Compilation(gcc, flags, build_folder).make(inputs, path);
                      });
}

}  // namespace warpsim::compile
