#include "tools/cli/measure.h"

#include <string_view>

#include "tools/cli/own_library.h"

namespace warpsim::cli {
namespace {

constexpr const char* kInjectionVariable = "CUDA_INJECTION64_PATH";
constexpr const char* kVisibleDevicesVariable = "CUDA_VISIBLE_DEVICES";
constexpr uint32_t kLastDevice = 1023;

std::string measuring_library() {
  if (std::string_view(WARPSIM_MEASURE_LIBRARY).empty()) {
    throw Error(DiagnosticKind::Toolchain,
                "This warpsim was built without CUPTI, so it cannot measure on a GPU.",
                "Build it again with a CUDA toolkit of version 12.6 or later that has CUPTI "
                "(conda-forge's package is cuda-cupti-dev). `warpsim run` works without.");
  }
  return own_library(WARPSIM_MEASURE_LIBRARY);
}

}  // namespace

void add_device_options(OptionSet& set, DeviceOptions& options) {
  set.add({"device", "N", "the real GPU to use, by CUDA's number; the program sees no other",
           [&](const std::string& text) {
             options.number = whole_number("device", text, 0, kLastDevice);
           }});
}

RealGpu real_gpu(const DeviceOptions& options) {
  const cuda::Card card = cuda::find_card(options.number.value_or(0));
  const auto attach = [library = measuring_library(), uuid = card.uuid, options](Command& command) {
    command.environment[kInjectionVariable] = library;
    if (options.number) {
      command.environment[kVisibleDevicesVariable] = uuid;
    }
  };
  const auto complete = [device = card.device](Profile& profile, const std::string& /*folder*/) {
    profile.source = ProfileSource::Measured;
    profile.device = device;
  };
  return {card, {attach, complete}};
}

}  // namespace warpsim::cli
