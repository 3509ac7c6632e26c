#include "tools/compile/old_code.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>
#include <set>

#include "shared/support/encoding.h"
#include "shared/support/files.h"
#include "shared/support/text.h"
#include "tools/compile/libraries.h"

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

/// What CUDA 13 dropped and warpsim can put back.
struct CompatibilityShim {
  /// Parts of nvcc's errors, which quote the source, any of which shows it.
  std::vector<std::string_view> signs;
  std::string flag;
  std::string change;
};

/// warpsim's program lies in one folder, and the adapter of a build's nvcc among the libraries.
std::string including(const char* header) {
  return "--pre-include=" + (own_libraries_folder() / "old" / header).string();
}

/// Each compiler quotes a type in its own way.
std::vector<std::string_view> missing_property_signs(std::vector<std::string_view> others = {}) {
  for (const char* sign : {"\"cudaDeviceProp\" has no member", "cudaDeviceProp\u2019 has no member",
                           "cudaDeviceProp' has no member"}) {
    others.emplace_back(sign);
  }
  return others;
}

std::vector<CompatibilityShim> shims() {
  std::vector<CompatibilityShim> all = {
      {{"requires at least C++17", "requires at least C++ 17"},
       "-std=c++17",
       "Thrust, CUB and libcu++ need C++17 from CUDA 13 on, so the code is compiled with "
       "-std=c++17."},
      {missing_property_signs(), including("properties.h"),
       "CUDA 13 removed clockRate, memoryClockRate and a few more from cudaDeviceProp, so they are "
       "put back. Elsewhere, ask cudaDeviceGetAttribute."},
      {{"cudaMemLocation", "cudaGraphEdgeData", "cudaMemPrefetchAsync", "cudaMemAdvise",
        "cudaGraphAddNode", "cudaGraphAddDependencies", "cudaGraphRemoveDependencies",
        "cudaGraphGetEdges", "cudaGraphNodeGetDependen", "cudaStreamGetCaptureInfo",
        "cudaStreamUpdateCaptureDependencies"},
       including("calls.h"),
       "CUDA 13 changed the parameters of cudaMemPrefetchAsync, cudaMemAdvise and the calls on a "
       "graph's edges, so those of CUDA 12 are put back."},
      {{"unary_function", "binary_function", "thrust::identity", "\"cub\" has no member",
        "cub::Sum", "cub::Min", "cub::Max", "InputIterator<"},
       including("functors.h"),
       "CUDA 13 removed thrust::binary_function, thrust::identity, cub::Sum and their like, so "
       "they are put back."},
  };
  for (const auto& [old_name, new_name] : kRenamed) {
    all.push_back(
        {{old_name},
         fmt::format("-D{}={}", old_name, new_name),
         fmt::format("CUDA 13 removed the name {}, so it stands for {}.", old_name, new_name)});
  }
  return all;
}

bool shows_any(std::string_view errors, const std::vector<std::string_view>& signs) {
  return std::ranges::any_of(
      signs, [&](std::string_view sign) { return errors.find(sign) != std::string_view::npos; });
}

struct Removal {
  /// Parts of nvcc's errors, any of which shows it.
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
      {missing_property_signs({"cudaDevicePropOfCuda12", "(cudaDeviceProp"}),
       "CUDA 13 removed clockRate, memoryClockRate, deviceOverlap and a few more from "
       "cudaDeviceProp. Ask cudaDeviceGetAttribute, as in cudaDeviceGetAttribute(&khz, "
       "cudaDevAttrClockRate, device)."},
      {{"__host__ function(\"cudaDeviceSynchronize\")"},
       "A kernel can no longer wait for its children. Launch what needs their results into "
       "cudaStreamTailLaunch."},
      {{"__cudaCDP", "requires separate compilation mode"},
       "A kernel that launches kernels needs -rdc=true."},
      {{"cutil.h: No", "cutil_inline.h: No", "cutil_math.h: No", "helper_cuda.h: No",
        "helper_functions.h: No", "helper_math.h: No", "helper_timer.h: No"},
       "That header came with NVIDIA's samples, and is no part of CUDA. Give the samples' Common "
       "folder with -I."},
      {{"find -lcutil", "find -lshrutil"},
       "That library came with the samples of CUDA 4, and is no part of CUDA. Leave it out, and "
       "replace its timers with CUDA's events."},
      {{"undefined reference to `cudaThread"},
       "CUDA 13 removed the calls that start with cudaThread. Write cudaDeviceSynchronize for "
       "cudaThreadSynchronize, and cudaDeviceReset for cudaThreadExit."},
      {{"<command-line>: error: macro names must be identifiers"},
       "nvcc splits -D at each comma, so write a number there without thousands separators."},
      {{"nvToolsExt.h: No such", "-lnvToolsExt"},
       "NVTX is now headers only: include <nvtx3/nvToolsExt.h>, and leave out -lnvToolsExt."},
      {{"cublas_v2.h: No", "cublas.h: No", "cublasLt.h: No", "cufft.h: No", "curand.h: No",
        "find -lcublas", "find -lcufft", "find -lcurand"},
       "cuBLAS, cuFFT and cuRAND need NVIDIA's headers, from the package libcublas-dev, "
       "libcufft-dev or libcurand-dev, and a warpsim that was built with them. In warpsim's "
       "checkout, `tools/setup.sh libraries` installs all that; then build warpsim again."},
      {{"reference to `cublas", "reference to `cufft", "reference to `curand"},
       "Name the library to the linker: -lcublas, -lcublasLt, -lcufft or -lcurand."},
      {{"reference to `cuInit", "reference to `cuTensorMap", "reference to `cuModule"},
       "That is a function of the driver. Name it to the linker: -lcuda."},
      {{"'wgmma.fence' not supported on .target 'sm_90'",
        "'setmaxnreg.inc' not supported on .target 'sm_90'",
        "'tensormap.replace' not supported on .target 'sm_90'"},
       "That needs sm_90a alone: give -gencode arch=compute_90a,code=sm_90a, and no -arch, which "
       "also compiles for sm_90."},
      {{"cusparse.h: No", "cusolverDn.h: No", "cudnn.h: No", "npp.h: No", "find -lcusparse",
        "find -lcusolver", "find -lcudnn", "reference to `cusparse", "reference to `cusolver",
        "reference to `cudnn"},
       "That is one of NVIDIA's closed libraries, which run only on a real GPU. warpsim simulates "
       "kernels that are compiled from source."},
  };
  return kRemovals;
}

/// nvcc warns of a second one.
void drop_standard(std::vector<std::string>& words) {
  for (auto word = words.begin(); word != words.end();) {
    const std::string name = word->substr(0, word->find('='));
    const bool names_standard = name == "-std" || name == "--std";
    const bool takes_next =
        (names_standard || name == "-Xcompiler" || name == "--compiler-options") && name == *word &&
        word + 1 != words.end();
    const auto next = word + (takes_next ? 2 : 1);
    word = names_standard ? words.erase(word, next) : next;
  }
}

/// Such a file gets an error, "PATH:LINE...", for nearly each of its letters.
std::optional<std::string> utf16_file_in(std::string_view errors) {
  std::set<std::string> seen;
  while (!errors.empty()) {
    const std::string_view line = take_line(errors);
    std::string path(line.substr(0, line.find(':')));
    std::error_code ignored;
    if (seen.insert(path).second && std::filesystem::is_regular_file(path, ignored) &&
        is_utf16(try_read_file(path, kLargestTextBytes).value_or(""))) {
      return path;
    }
  }
  return std::nullopt;
}

}  // namespace

NvccRun run_nvcc(Command command) {
  std::vector<std::string> changes;
  std::vector<CompatibilityShim> untried =
      kLacksOldNames ? shims() : std::vector<CompatibilityShim>();
  const auto apply_shim = [&](const auto& is_needed) {
    const size_t before = changes.size();
    for (const CompatibilityShim& shim : untried) {
      if (!is_needed(shim)) {
        continue;
      }
      if (shim.flag.starts_with("-std=")) {
        drop_standard(command.words);
      }
      command.words.push_back(shim.flag);
      changes.push_back(shim.change);
    }
    std::erase_if(untried, is_needed);
    return changes.size() > before;
  };

  // C takes a call of what was never declared, and only the linker would complain.
  std::string c_code;
  for (const std::string& word : command.words) {
    c_code += word.ends_with(".c") ? try_read_file(word).value_or("") : "";
  }
  apply_shim([&](const CompatibilityShim& shim) {
    return shim.flag.starts_with("-D") && shows_any(c_code, shim.signs);
  });

  // One error can hide another.
  for (;;) {
    Captured result = run_captured(command);
    if (result.exit.succeeded()) {
      return {std::move(result), std::move(changes)};
    }
    const std::string errors = result.output + result.errors;
    if (const std::optional<std::string> file = utf16_file_in(errors)) {
      result.output.clear();
      result.errors = fmt::format(
          "{}: error: this file is saved as UTF-16, which nvcc cannot read. Save it as UTF-8.\n",
          *file);
      return {std::move(result), {}};
    }
    if (!apply_shim([&](const CompatibilityShim& shim) { return shows_any(errors, shim.signs); })) {
      return {std::move(result), {}};
    }
  }
}

std::string remedy_for(std::string_view errors) {
  std::string remedies;
  for (const Removal& removal : removals()) {
    if (shows_any(errors, removal.signs)) {
      remedies.append(remedies.empty() ? "" : " ").append(removal.remedy);
    }
  }
  return remedies;
}

}  // namespace warpsim::compile
