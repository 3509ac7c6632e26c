#include "tools/cli/refusals.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>
#include <sstream>
#include <tuple>

#include "shared/files.h"
#include "shared/run/folder.h"
#include "shared/text.h"

namespace warpsim::cli {
namespace {

/// The runtime's table of error names has this, and what merely calls the runtime does not.
constexpr const char* kMarkOfStaticRuntime = "cudaErrorCallRequiresNewerDriver";
/// These only ask whether there is a GPU, and cope when there is none.
constexpr std::array kProbes = {"__nvcc_device_query", "nvidia-smi"};
constexpr std::array kNvidiaLibraries = {"libcublas", "libcudnn",    "libcufft",    "libcurand",
                                         "libnccl",   "libcusolver", "libcusparse", "libnpp"};

struct Refusal {
  std::string library;
  std::string asker;
  std::string program;

  bool operator<(const Refusal& other) const {
    return std::tie(library, asker) < std::tie(other.library, other.asker);
  }
};

std::string file_name(const std::string& path) { return path.substr(path.rfind('/') + 1); }

bool is_one_of(const std::string& path, const auto& prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](const char* prefix) { return file_name(path).starts_with(prefix); });
}

std::set<Refusal> read_refusals(const std::string& folder) {
  std::istringstream entries(try_read_file(folder + "/" + run_folder::kRefusalsFile).value_or(""));
  std::set<Refusal> refusals;
  for (Refusal refusal; std::getline(entries, refusal.library, '\0') &&
                        std::getline(entries, refusal.asker, '\0') &&
                        std::getline(entries, refusal.program, '\0');) {
    if (!is_one_of(refusal.program, kProbes)) {
      refusals.insert(refusal);
    }
  }
  return refusals;
}

Diagnostic explain_static_runtime(std::vector<std::string> files) {
  constexpr size_t kMostNamed = 3;
  const size_t count = files.size();
  if (count > kMostNamed) {
    files.resize(kMostNamed);
    files.push_back(counted(count - kMostNamed, "other"));
  }
  return {.kind = DiagnosticKind::StaticRuntime,
          .cause = fmt::format("{} {} CUDA's static runtime, which talks only to NVIDIA's driver, "
                               "so nothing of it was simulated.",
                               listed(files, "and"), count == 1 ? "has" : "have"),
          .remedy =
              "Link it again with `nvcc -cudart shared -lineinfo` (in CMake, set "
              "CMAKE_CUDA_RUNTIME_LIBRARY to Shared), or give warpsim the .cu files."};
}

Diagnostic explain(const Refusal& refusal, const std::string& runtime) {
  const std::string asker = file_name(refusal.asker);
  if (refusal.library.starts_with("libcudart")) {
    return {.kind = DiagnosticKind::Toolchain,
            .cause = fmt::format("{} needs {}, but this warpsim stands in for {}.", asker,
                                 refusal.library, runtime),
            .remedy = "Build the program and warpsim with the same major version of CUDA."};
  }
  if (is_one_of(asker, kNvidiaLibraries)) {
    return {.kind = DiagnosticKind::Unsupported,
            .cause = fmt::format("{} uses {}, which runs only on a real GPU.",
                                 file_name(refusal.program), asker),
            .remedy = "warpsim simulates kernels that are compiled from source."};
  }
  // A library such as MPI looks for a driver just in case.
  return {
      .kind = refusal.asker == refusal.program ? DiagnosticKind::Unsupported : DiagnosticKind::Note,
      .cause = fmt::format("{} asked for NVIDIA's driver ({}), whose API is not simulated.", asker,
                           refusal.library),
      .remedy = "Use the runtime API, link with -cudart shared, and leave out -lcuda."};
}

bool is_for_static_runtime(const Refusal& refusal) {
  return !refusal.library.starts_with("libcudart") && !is_one_of(refusal.asker, kNvidiaLibraries) &&
         try_read_file(refusal.asker).value_or("").find(kMarkOfStaticRuntime) != std::string::npos;
}

}  // namespace

std::vector<Diagnostic> explain_refusals(const std::string& folder, const std::string& runtime) {
  std::vector<Diagnostic> diagnostics;
  std::set<std::string> with_static_runtime;
  for (const Refusal& refusal : read_refusals(folder)) {
    if (is_for_static_runtime(refusal)) {
      with_static_runtime.insert(file_name(refusal.asker));
    } else {
      diagnostics.push_back(explain(refusal, runtime));
    }
  }
  if (!with_static_runtime.empty()) {
    diagnostics.push_back(
        explain_static_runtime({with_static_runtime.begin(), with_static_runtime.end()}));
  }
  return diagnostics;
}

}  // namespace warpsim::cli
