#include "tools/cli/simulate.h"

#include "shared/run/folder.h"
#include "tools/cli/own_library.h"
#include "tools/cli/refusals.h"

namespace warpsim::cli {
namespace {

constexpr const char* kAuditVariable = "LD_AUDIT";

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
