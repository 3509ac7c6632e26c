// Refuses, before any work is done, an output file that would cost the user an input or the result.
#pragma once

#include <string>
#include <vector>

namespace warpsim::cli {

/// Throws an Error if `path` is a source, a launch file, a device file or one of `inputs`, or
/// cannot be written. The option is named without its dashes. "-" and an empty path always pass.
void check_output(const char* option, const std::string& path,
                  const std::vector<std::string>& inputs = {});

struct OutputFile {
  const char* option;
  std::string path;
};

/// The same for all the outputs of a command, which must also differ.
void check_outputs(const std::vector<OutputFile>& outputs,
                   const std::vector<std::string>& inputs = {});

}  // namespace warpsim::cli
