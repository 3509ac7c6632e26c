#include "tools/run/simulate.h"

#include "shared/gpu/cautions.h"
#include "shared/records/folder.h"
#include "tools/compile/libraries.h"
#include "tools/run/audit_log.h"
#include "tools/run/gpu_choice.h"
#include "tools/run/own_library.h"

namespace warpsim::run {

Backend simulator(const gpu::Gpu& gpu) {
  const auto attach = [auditor = own_library(WARPSIM_AUDIT_LIBRARY),
                       runtime = own_library(WARPSIM_RUNTIME_LIBRARY)](Command& command) {
    add_auditor(command, auditor);
    compile::offer_own_libraries(command);
    command.environment[run_folder::kRuntimeVariable] = runtime;
  };
  const auto complete = [device = ProfiledDevice{.name = gpu.name,
                                                 .sm_count = gpu.sm_count,
                                                 .description = gpu.description},
                         cautions = gpu::cautions_for(gpu)](Profile& profile,
                                                            const std::string& folder) {
    profile.source = ProfileSource::Simulated;
    profile.device = device;
    for (const Diagnostic& diagnostic : explain_audit_log(folder, WARPSIM_RUNTIME_LIBRARY)) {
      profile.add(diagnostic);
    }
    if (!profile.launches.empty()) {
      for (const Diagnostic& caution : cautions) {
        profile.add(caution);
      }
    }
  };
  const auto configure = [gpu](RunSettings& settings) {
    settings.gpu = gpu.id;
    settings.architecture = architecture_to_compile(gpu);
    settings.gpu_description = gpu.description;
    settings.toolkit_architectures = toolkit_architectures_for(gpu);
  };
  return {attach, complete, configure};
}

}  // namespace warpsim::run
