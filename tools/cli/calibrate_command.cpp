// warpsim calibrate: measures the rates of the card in this machine, and writes its device file.
#include <fmt/core.h>

#include "shared/profile/json.h"
#include "tools/calibrate/derive.h"
#include "tools/calibrate/probes.h"
#include "tools/cli/commands.h"
#include "tools/cli/gpu_choice.h"
#include "tools/cli/measure.h"
#include "tools/cli/output_files.h"

namespace warpsim::cli {
namespace {

constexpr const char* kIntroduction =
    R"(Measures the rates and latencies of this machine's GPU, from which warpsim estimates time.

Usage: warpsim calibrate [OPTIONS]

  warpsim calibrate > my.gpu             writes a device file; it takes about a minute
  warpsim run --gpu my.gpu saxpy.cu      then estimates for this very card, on any machine

It needs the right to read the GPU's counters, and nothing else should use the GPU meanwhile.
)";

Profile measure_probes(const RealGpu& gpu, const TemporaryFolder& sources, const std::string& name,
                       const RunOptions& options, const std::string& kept_in) {
  fmt::print(stderr, "Measuring the {}...\n", name);
  Outcome outcome =
      run_on(gpu.backend, prepare({.inputs = {sources.file(name + ".cu")}}, gpu.card.architecture),
             options);
  if (!outcome.profile.failures.empty()) {
    throw Error(outcome.profile.failures.front());
  }
  if (const int status = exit_status(outcome); status != 0) {
    throw Error(DiagnosticKind::System,
                fmt::format("The probes of the {} ended with status {}.", name, status),
                "They need about 1 GB of the GPU's memory.");
  }
  if (!kept_in.empty()) {
    write_file(fmt::format("{}/{}.json", kept_in, name), profile_text(outcome.profile));
  }
  return std::move(outcome.profile);
}

}  // namespace

int calibrate_command(Words words) {
  OptionSet set(kIntroduction);
  DeviceOptions device;
  std::string kept_in;
  add_device_options(set, device);
  set.add({"keep", "FOLDER", "also save the probes' profiles there", [&](const std::string& path) {
             require_writable(path + "/" + calibrate::kChipProbes + ".json");
             kept_in = path;
           }});
  if (!set.parse(words, {.take = [](Words&) {},
                         .advice = "To save the result, write `warpsim calibrate > my.gpu`."})) {
    return 0;
  }

  const RealGpu gpu = real_gpu(device);
  const gpu::Gpu card = detected_gpu(device.number.value_or(0));
  const TemporaryFolder sources;
  calibrate::unpack_probes(sources);
  const RunOptions counted{.settings = {.caches = CacheState::Cold}, .output_is_taken = true};
  const RunOptions timed{.settings = {.profile = ProfileLevel::Off}, .output_is_taken = true};
  const gpu::Rates rates = calibrate::derive_rates(
      card, {measure_probes(gpu, sources, calibrate::kChipProbes, counted, kept_in),
             measure_probes(gpu, sources, calibrate::kLinkProbes, timed, kept_in)});
  write_output("-", fmt::format("{}\n# As `warpsim calibrate` measured it\nCalibrated = 1\n{}",
                                card.description, calibrate::rates_text(rates)));
  return 0;
}

}  // namespace warpsim::cli
