// Runs the built warpsim as a user would. Compiled programs are cached in the build folder, so nvcc
// runs once for each source and set of flags, however many tests use it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shared/profile/profile.h"
#include "shared/support/process.h"

namespace warpsim::test {

using Words = std::vector<std::string>;
using Environment = std::map<std::string, std::optional<std::string>>;

struct Result {
  /// As a shell gives it.
  int status = 0;
  std::string output;
  std::string errors;
  /// What the JSON file says, without its line detail. Empty if none was written.
  Profile profile;
  std::string json;

  /// These throw if there is no such thing, and then show what warpsim said.
  LaunchRecord launch(std::string_view kernel) const;
  const Diagnostic& diagnostic(DiagnosticKind kind) const;
  /// `errors` with each run of white space as one space, for looking up wrapped sentences.
  std::string prose() const;
};

/// `warpsim WORDS...`.
Result invoke(const Words& words, const Environment& environment = {},
              const std::string& input = {});

/// `warpsim run --json FILE WORDS...`, with the profile read back.
Result run(const Words& words, const Environment& environment = {}, const std::string& input = {});

/// The command behind `invoke`, for tests that start it themselves.
Command warpsim_command(const Words& words, const Environment& environment = {});

/// The Python that has Numba, PyCUDA and pytest. Empty if the build was given none.
std::string python();
/// The same with Triton and PyTorch.
std::string triton_python();

/// Saves a source under a path that depends only on `name` and `text`, and returns the path.
std::string source_file(const std::string& name, std::string_view text);

/// The number of the first line of `text` that has `part`. Throws if none has.
uint32_t line_with(std::string_view text, std::string_view part);

/// Builds a source from `source_file` with nvcc and these flags alone, once, and returns the
/// program.
std::string built_with_nvcc(const std::string& source, const Words& flags);

}  // namespace warpsim::test
