#include "cuda/card/card.h"

#include <cuda.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include <array>

#include "shared/gpu/presets.h"
#include "shared/process.h"
#include "shared/text.h"

namespace warpsim::cuda {
namespace {

constexpr const char* kDriverLibrary = "libcuda.so.1";

[[noreturn]] void reject_machine(const std::string& reason) {
  throw Error(DiagnosticKind::System, fmt::format("There is no GPU to measure on: {}.", reason),
              "`warpsim run` needs none. To compare here, bring a profile from `warpsim measure "
              "--json FILE` on a machine that has one, and use `warpsim compare --against FILE`.");
}

/// The driver starts threads of its own, so it is never unloaded.
class Driver {
 public:
  Driver() : library_(dlopen(kDriverLibrary, RTLD_NOW | RTLD_LOCAL)) {
    if (library_ == nullptr) {
      reject_machine(fmt::format("NVIDIA's driver ({}) is not installed", kDriverLibrary));
    }
  }

  template <class Function, class... Arguments>
  void call(const char* name, Arguments... arguments) const {
    const CUresult result = find<Function>(name)(arguments...);
    if (result != CUDA_SUCCESS) {
      const char* text = nullptr;
      find<decltype(cuGetErrorString)>("cuGetErrorString")(result, &text);
      reject_machine(fmt::format("NVIDIA's driver answers {} with \"{}\"", name,
                                 text != nullptr ? text : std::to_string(result)));
    }
  }

  uint32_t attribute(CUdevice device, CUdevice_attribute which) const {
    int value = 0;
    call<decltype(cuDeviceGetAttribute)>("cuDeviceGetAttribute", &value, which, device);
    return static_cast<uint32_t>(value);
  }

 private:
  template <class Function>
  Function* find(const char* name) const {
    void* function = dlsym(library_, name);
    if (function == nullptr) {
      reject_machine(fmt::format("NVIDIA's driver is too old to have {}", name));
    }
    return reinterpret_cast<Function*>(function);
  }

  void* library_;
};

CUdevice device_numbered(const Driver& driver, uint32_t number) {
  int count = 0;
  driver.call<decltype(cuDeviceGetCount)>("cuDeviceGetCount", &count);
  if (number >= static_cast<uint32_t>(count)) {
    const bool filtered = !environment_variable("CUDA_VISIBLE_DEVICES").empty();
    throw Error(DiagnosticKind::Usage, fmt::format("There is no device {}.", number),
                fmt::format("{} {}, and the first is number 0.",
                            filtered ? "CUDA_VISIBLE_DEVICES shows" : "This machine has",
                            counted(count, "GPU")));
  }
  CUdevice device = 0;
  driver.call<decltype(cuDeviceGet)>("cuDeviceGet", &device, static_cast<int>(number));
  return device;
}

std::string name_of(const Driver& driver, CUdevice device) {
  std::array<char, 256> name{};
  driver.call<decltype(cuDeviceGetName)>("cuDeviceGetName", name.data(),
                                         static_cast<int>(name.size() - 1), device);
  return name.data();
}

std::string uuid_of(const Driver& driver, CUdevice device, std::string_view name) {
  CUuuid uuid{};
  driver.call<decltype(cuDeviceGetUuid_v2)>("cuDeviceGetUuid_v2", &uuid, device);
  std::string text = name.find(" MIG ") == std::string_view::npos ? "GPU" : "MIG";
  const char* byte = uuid.bytes;
  for (const int group_bytes : {4, 2, 2, 2, 6}) {
    text += '-';
    for (int i = 0; i < group_bytes; ++i) {
      text += fmt::format("{:02x}", static_cast<uint8_t>(*byte++));
    }
  }
  return text;
}

/// The latest CUDA that the driver can run. It gives 12080 for 12.8.
std::string cuda_version_of(const Driver& driver) {
  int version = 0;
  driver.call<decltype(cuDriverGetVersion)>("cuDriverGetVersion", &version);
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

}  // namespace

Card find_card(uint32_t number) {
  const Driver driver;
  driver.call<decltype(cuInit)>("cuInit", 0U);
  const CUdevice device = device_numbered(driver, number);
  const uint32_t major = driver.attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  const uint32_t minor = driver.attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  const std::string name = name_of(driver, device);
  return {.device = {.name = name,
                     .sm_count = driver.attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
                     .compute_capability = fmt::format("{}.{}", major, minor),
                     .clock_khz = driver.attribute(device, CU_DEVICE_ATTRIBUTE_CLOCK_RATE),
                     .driver_cuda_version = cuda_version_of(driver)},
          .architecture = gpu::Architecture{.major = major, .minor = minor}.number(),
          .uuid = uuid_of(driver, device, name)};
}

const gpu::Gpu* preset_for(const ProfiledDevice& device) {
  for (const gpu::Gpu& preset : gpu::presets()) {
    if (preset.name == device.name) {
      return &preset;
    }
  }
  return nullptr;
}

}  // namespace warpsim::cuda
