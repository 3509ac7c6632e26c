#include "sim/device/ptxas.h"

#include "shared/diagnostic.h"
#include "shared/files.h"
#include "shared/process.h"

namespace warpsim::device {

binary::Cubin assemble(const std::string& ptxas, const std::string& ptx,
                       const std::string& target) {
  const TemporaryFolder folder;
  const std::string input = folder.file("module.ptx");
  const std::string output = folder.file("module.cubin");
  write_file(input, ptx);
  const Captured run = run_captured(
      {.words = {ptxas.empty() ? "ptxas" : ptxas, "-arch=" + target, input, "-o", output},
       .environment = {{"LD_AUDIT", std::nullopt}, {"LD_PRELOAD", std::nullopt}}});
  const std::optional<std::string> cubin = try_read_file(output);
  if (!run.exit.succeeded() || !cubin) {
    throw Error(DiagnosticKind::Toolchain,
                "ptxas failed: " + run.errors.substr(0, run.errors.find('\n')) + ".");
  }
  return binary::read_cubin(*cubin);
}

}  // namespace warpsim::device
