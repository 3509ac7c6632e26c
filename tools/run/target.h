// What a command is to run: source files, one kernel without host code, or a built program or any
// other command line.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/compile/build.h"
#include "tools/launch/description.h"

namespace warpsim::run {

struct Target {
  /// Sources and what is linked with them, or a Python script. Empty for a command.
  std::vector<std::string> inputs;
  compile::NvccFlags nvcc_flags;
  /// Whether the sources are to be compiled so that their branches stay.
  bool as_written = false;
  /// The arguments of the program that the sources make, or else the whole command.
  std::vector<std::string> words;
  /// One kernel without host code: the launch file with the flags laid over it. Once the options
  /// are parsed it has the source and nvcc's flags too, and the fields above are empty.
  std::optional<launch::Description> launch;
  /// How many sources may be compiled at once; 0 for one a core.
  unsigned most_compilers = 0;

  bool given() const { return launch || !inputs.empty() || !words.empty(); }
};

/// A target that is ready to start.
struct ReadyTarget {
  std::vector<std::string> words;
  /// Owns the compiled program's files.
  compile::Program program;
  /// About how it was described, for its profile.
  std::vector<Diagnostic> notes;
  /// What its launch file asks to count.
  std::optional<CodeLevel> counts;
  /// Of the whole grid, for one kernel without host code.
  std::optional<uint64_t> threads;
};

/// Compiles sources for this architecture (90 for sm_90) and shows nvcc's warnings, or makes sure
/// that the command exists. Throws an Error.
ReadyTarget prepare(const Target& target, uint32_t architecture);

/// The same, but the warnings only stay in the program.
ReadyTarget prepare_quietly(const Target& target, uint32_t architecture);

}  // namespace warpsim::run
