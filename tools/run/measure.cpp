#include "tools/run/measure.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include <string_view>

#include "shared/records/folder.h"
#include "tools/compile/toolkit.h"
#include "tools/run/own_library.h"

namespace warpsim::run {
namespace {

constexpr const char* kInjectionVariable = "CUDA_INJECTION64_PATH";
constexpr const char* kVisibleDevicesVariable = "CUDA_VISIBLE_DEVICES";
constexpr const char* kLibraryPathVariable = "LD_LIBRARY_PATH";

std::string measuring_library() {
  if (std::string_view(WARPSIM_MEASURE_LIBRARY).empty()) {
    throw Error(DiagnosticKind::Toolchain,
                "This warpsim was built without CUPTI, so it cannot measure on a GPU.",
                "Build it again with a CUDA toolkit of version 12.6 or later that has CUPTI "
                "(conda-forge's package is cuda-cupti-dev). `warpsim run` works without.");
  }
  std::string path = own_library(WARPSIM_MEASURE_LIBRARY);
  // The driver would pass over a library that does not load, without a word.
  if (dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL) == nullptr) {
    throw Error(DiagnosticKind::Toolchain,
                fmt::format("warpsim's measuring library does not load: {}.", dlerror()),
                "It needs the CUPTI that warpsim was built with, and a driver as recent. If the "
                "toolkit has moved, add CUPTI's folder to LD_LIBRARY_PATH.");
  }
  return path;
}

/// That of the toolkit in use, or else the one that warpsim was built beside.
std::string nvidia_runtime() {
  const std::optional<compile::Toolkit> toolkit = compile::find_toolkit();
  return (toolkit ? toolkit->library(WARPSIM_RUNTIME_LIBRARY) : std::nullopt)
      .value_or(WARPSIM_NVIDIA_RUNTIME);
}

/// warpsim links programs with the shared runtime, and a toolkit's folder is often unknown to the
/// loader. A link in the run's folder offers that one library, and not all that lie beside it.
void offer_runtime(Command& command) {
  const std::string folder = command.environment[run_folder::kFolderVariable].value_or("");
  if (symlink(nvidia_runtime().c_str(), (folder + "/" WARPSIM_RUNTIME_LIBRARY).c_str()) == 0) {
    const std::string others = environment_variable(kLibraryPathVariable);
    command.environment[kLibraryPathVariable] = others.empty() ? folder : others + ":" + folder;
  }
}

}  // namespace

RealGpu real_gpu(const DeviceOptions& options) {
  const cuda::Card card = cuda::find_card(options.number.value_or(0));
  const auto attach = [library = measuring_library(), uuid = card.uuid, options](Command& command) {
    command.environment[kInjectionVariable] = library;
    offer_runtime(command);
    // Without a runtime to substitute, it only adapts a build's calls of gcc.
    add_auditor(command, own_library(WARPSIM_AUDIT_LIBRARY));
    if (options.number) {
      command.environment[kVisibleDevicesVariable] = uuid;
    }
  };
  const auto complete = [device = card.device](Profile& profile, const std::string& /*folder*/) {
    profile.source = ProfileSource::Measured;
    profile.device = device;
  };
  const auto configure = [architecture = card.architecture](RunSettings& settings) {
    settings.architecture = architecture;
  };
  return {card, {attach, complete, configure}};
}

}  // namespace warpsim::run
