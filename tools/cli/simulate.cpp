#include "tools/cli/simulate.h"

#include <fmt/core.h>

#include <filesystem>

#include "shared/run/folder.h"
#include "tools/cli/refusals.h"

namespace warpsim::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kAuditVariable = "LD_AUDIT";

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

}  // namespace

Backend simulator(const gpu::Gpu& gpu) {
  const auto attach = [auditor = own_library(WARPSIM_AUDIT_LIBRARY),
                       runtime = own_library(WARPSIM_RUNTIME_LIBRARY)](Command& command) {
    const std::string others = environment_variable(kAuditVariable);
    command.environment[kAuditVariable] = others.empty() ? auditor : auditor + ":" + others;
    command.environment[run_folder::kRuntimeVariable] = runtime;
  };
  const auto complete = [device = ProfiledDevice{gpu.name, gpu.sm_count}](
                            Profile& profile, const std::string& folder) {
    profile.source = ProfileSource::Simulated;
    profile.device = device;
    for (const Diagnostic& diagnostic : explain_refusals(folder, WARPSIM_RUNTIME_LIBRARY)) {
      profile.add(diagnostic);
    }
  };
  return {attach, complete};
}

}  // namespace warpsim::cli
