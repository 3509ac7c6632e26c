#include "tools/python/hooks.h"

#include <fmt/core.h>

#include <array>
#include <filesystem>
#include <optional>
#include <string_view>

#include "shared/support/files.h"
#include "tools/python/installation.h"

namespace warpsim::python {
namespace {

constexpr const char* kPathVariable = "PYTHONPATH";

struct StartupFile {
  std::string_view name;
  std::string_view text;
};

constexpr auto kStartupFiles = std::to_array<StartupFile>({
#include "startup.inc"
});

/// Inside the run's folder, so that Python's bytecode files go with that.
std::string startup_folder(const std::string& folder) { return folder + "/python"; }

}  // namespace

void attach_hooks(Command& command, const std::string& folder) {
  const std::filesystem::path startup = startup_folder(folder);
  std::error_code told_by_writing;
  std::filesystem::create_directory(startup, told_by_writing);
  for (const StartupFile& file : kStartupFiles) {
    write_file(startup / file.name, file.text);
  }
  const std::string others = environment_variable(kPathVariable);
  command.environment[kPathVariable] = startup.string() + (others.empty() ? "" : ":" + others);
}

std::vector<Diagnostic> missing_packages(const std::string& folder) {
  std::vector<Diagnostic> missing;
  for (const Package& package : kPackages) {
    const std::string note = fmt::format("{}/{}.missing", startup_folder(folder), package.module);
    if (const std::optional<std::string> interpreter = try_read_file(note)) {
      missing.push_back(explain_missing(package, *interpreter));
    }
  }
  return missing;
}

}  // namespace warpsim::python
