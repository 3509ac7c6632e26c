#include "tools/compile/old_code.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "shared/files.h"
#include "shared/text.h"

namespace warpsim::compile {
namespace {

/// CUDA 13 dropped the names on the left. warpsim serves programs of its own toolkit's major
/// version.
constexpr bool kLacksOldNames = WARPSIM_CUDA_MAJOR >= 13;
constexpr auto kRenamed = std::to_array<std::pair<const char*, const char*>>({
    {"cudaThreadSynchronize", "cudaDeviceSynchronize"},
    {"cudaThreadExit", "cudaDeviceReset"},
    {"cudaThreadSetLimit", "cudaDeviceSetLimit"},
    {"cudaThreadGetLimit", "cudaDeviceGetLimit"},
    {"cudaThreadSetCacheConfig", "cudaDeviceSetCacheConfig"},
    {"cudaThreadGetCacheConfig", "cudaDeviceGetCacheConfig"},
});

struct Removal {
  /// Parts of nvcc's complaints, any of which shows it.
  std::vector<std::string_view> signs;
  std::string_view remedy;
};

const std::vector<Removal>& removals() {
  static const std::vector<Removal> kRemovals = {
      {{"texture is not a template", "\"texture\" is undefined", "cudaBindTexture",
        "surface is not a template", "cudaBindSurface"},
       "Texture and surface references were removed in CUDA 12. Make an object with "
       "cudaCreateTextureObject, pass it to the kernel, and read it with tex2D<float>(object, x, "
       "y)."},
      {{"\"__shfl\"", "\"__shfl_up\"", "\"__shfl_down\"", "\"__shfl_xor\"", "\"__ballot\"",
        "\"__any\"", "\"__all\"", "without '.sync' is not supported"},
       "Shuffles and votes without a mask were removed with Volta. Add _sync and the mask of the "
       "lanes that take part, as in __shfl_down_sync(0xffffffff, x, 1)."},
      {{"\"cudaDeviceProp\" has no member", "cudaDeviceProp\u2019 has no member",
        "cudaDeviceProp' has no member"},
       "CUDA 13 removed clockRate, memoryClockRate, deviceOverlap and a few more from "
       "cudaDeviceProp. Ask cudaDeviceGetAttribute, as in cudaDeviceGetAttribute(&khz, "
       "cudaDevAttrClockRate, device)."},
      {{"__host__ function(\"cudaDeviceSynchronize\")"},
       "A kernel can no longer wait for its children. Launch what needs their results into "
       "cudaStreamTailLaunch."},
      {{"__cudaCDP", "requires separate compilation mode"},
       "A kernel that launches kernels needs -rdc=true."},
      {{"cutil.h", "cutil_inline.h", "helper_cuda.h", "helper_functions.h"},
       "That header came with NVIDIA's samples, and is no part of CUDA. Give the samples' Common "
       "folder with -I."},
      {{"nvToolsExt.h: No such", "-lnvToolsExt"},
       "NVTX is now headers only: include <nvtx3/nvToolsExt.h>, and leave out -lnvToolsExt."},
      {{"cublas_v2.h: No", "cublas.h: No", "cufft.h: No", "cusparse.h: No", "cusolverDn.h: No",
        "cudnn.h: No", "npp.h: No", "find -lcublas", "find -lcufft", "find -lcusparse",
        "find -lcusolver", "find -lcudnn"},
       "That is one of NVIDIA's closed libraries, which run only on a real GPU. warpsim simulates "
       "kernels that are compiled from source."},
  };
  return kRemovals;
}

/// The numbers of all architectures in a flag's value: 35 and 50 for "arch=compute_35,code=sm_50".
std::vector<uint32_t> architectures_in(const NvccFlag& flag) {
  std::vector<uint32_t> numbers;
  if (flag.name != "-arch" && flag.name != "-code" && flag.name != "-gencode") {
    return numbers;
  }
  const std::string value = flag.value.value_or("");
  for (size_t at = value.find('_'); at != std::string::npos; at = value.find('_', at + 1)) {
    numbers.push_back(std::strtoul(value.c_str() + at + 1, nullptr, 10));
  }
  return numbers;
}

/// Drops the flags that name an architecture which nvcc would refuse, and gives those.
std::set<uint32_t> drop_refused(NvccFlags& flags, const Toolkit& toolkit) {
  std::set<uint32_t> refused;
  if (std::ranges::all_of(flags,
                          [](const NvccFlag& flag) { return architectures_in(flag).empty(); })) {
    return refused;
  }
  const std::vector<uint32_t> known = architectures_of(toolkit);
  bool drops_plain = false;
  std::erase_if(flags, [&](const NvccFlag& flag) {
    bool drops = false;
    for (const uint32_t number : architectures_in(flag)) {
      if (!known.empty() && number != 0 && std::ranges::count(known, number) == 0) {
        refused.insert(number);
        drops = true;
      }
    }
    drops_plain |= drops && flag.name != "-gencode";
    return drops;
  });
  // -arch and -code only make sense together.
  std::erase_if(flags, [&](const NvccFlag& flag) {
    return drops_plain && (flag.name == "-arch" || flag.name == "-code");
  });
  return refused;
}

}  // namespace

Adaptation adapt(NvccFlags flags, uint32_t architecture, const Toolkit& toolkit) {
  Adaptation adaptation;
  std::vector<std::string> replaced;
  for (const uint32_t number : drop_refused(flags, toolkit)) {
    replaced.push_back(fmt::format("sm_{}", number));
  }
  if (!replaced.empty()) {
    adaptation.changes.push_back(
        fmt::format("This nvcc refuses {}, so the code is compiled for sm_{} instead.",
                    listed(replaced, "and"), architecture));
    const auto names_it = [&](const NvccFlag& flag) {
      return std::ranges::count(architectures_in(flag), architecture) != 0;
    };
    if (std::ranges::none_of(flags, names_it)) {
      flags.push_back({"-gencode", fmt::format("arch=compute_{0},code=sm_{0}", architecture)});
    }
  }
  adaptation.flags = for_simulation(std::move(flags), architecture);
  if constexpr (kLacksOldNames) {
    for (const auto& [old_name, new_name] : kRenamed) {
      adaptation.flags.push_back({"-D", fmt::format("{}={}", old_name, new_name)});
    }
  }
  return adaptation;
}

std::string note_renamed_calls(const std::vector<std::string>& files) {
  std::set<std::string> used;
  for (const std::string& file : files) {
    const std::string text = try_read_file(file).value_or("");
    for (const auto& [old_name, new_name] : kRenamed) {
      if (kLacksOldNames && text.find(old_name) != std::string::npos) {
        used.insert(fmt::format("{} stands for {}", old_name, new_name));
      }
    }
  }
  return used.empty() ? ""
                      : fmt::format("CUDA 13 removed old names, so {}.",
                                    listed({used.begin(), used.end()}, "and"));
}

std::string remedy_for(std::string_view complaints) {
  std::string remedies;
  for (const Removal& removal : removals()) {
    if (std::ranges::any_of(removal.signs, [&](std::string_view sign) {
          return complaints.find(sign) != std::string_view::npos;
        })) {
      remedies.append(remedies.empty() ? "" : " ").append(removal.remedy);
    }
  }
  return remedies;
}

}  // namespace warpsim::compile
