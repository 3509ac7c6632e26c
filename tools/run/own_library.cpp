#include "tools/run/own_library.h"

#include <fmt/core.h>

#include <filesystem>

#include "shared/support/diagnostic.h"

namespace warpsim::run {

namespace fs = std::filesystem;

std::string own_library(const char* name) {
  const fs::path programs = fs::read_symlink("/proc/self/exe").parent_path();
  std::string path = (programs / WARPSIM_LIBRARY_FOLDER / name).lexically_normal();
  if (!fs::exists(path)) {
    throw Error(DiagnosticKind::System, fmt::format("warpsim's library {} is missing.", path),
                "Build warpsim again. To call it from elsewhere, make a link to it, not a copy.");
  }
  if (path.find(':') != std::string::npos) {
    throw Error(DiagnosticKind::System,
                fmt::format("The loader cannot be given {}, because of the colon.", path),
                "Move warpsim to a folder without one.");
  }
  return path;
}

void add_auditor(Command& command, const std::string& auditor) {
  constexpr const char* kAuditVariable = "LD_AUDIT";
  const std::string others = environment_variable(kAuditVariable);
  command.environment[kAuditVariable] = others.empty() ? auditor : auditor + ":" + others;
}

}  // namespace warpsim::run
