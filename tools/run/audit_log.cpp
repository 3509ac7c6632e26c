#include "tools/run/audit_log.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <set>
#include <sstream>
#include <tuple>

#include "shared/records/folder.h"
#include "shared/support/files.h"
#include "shared/support/library_paths.h"
#include "shared/support/process.h"
#include "shared/support/text.h"

namespace warpsim::run {
namespace {

/// These only ask whether there is a GPU, and cope when there is none.
constexpr std::array kProbes = {"__nvcc_device_query", "nvidia-smi", "CMakeDetermineCompilerABI"};
/// Every program with device code calls this.
constexpr const char* kCudaSignature = "__cudaRegisterFatBinary";

struct Refusal {
  std::string what;
  std::string library;
  std::string asker;
  std::string program;

  bool operator<(const Refusal& other) const {
    return std::tie(what, library, asker) < std::tie(other.what, other.library, other.asker);
  }
};

bool is_one_of(const std::string& path, const auto& prefixes) {
  return std::any_of(std::begin(prefixes), std::end(prefixes),
                     [&](const char* prefix) { return file_name(path).starts_with(prefix); });
}

std::set<Refusal> read_audit_log(const std::string& folder) {
  std::istringstream entries(try_read_file(folder + "/" + run_folder::kRefusalsFile).value_or(""));
  std::set<Refusal> refusals;
  for (Refusal refusal; std::getline(entries, refusal.what, '\0') &&
                        std::getline(entries, refusal.library, '\0') &&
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
              "CMAKE_CUDA_RUNTIME_LIBRARY to Shared; with g++, take -lcudart), or give warpsim the "
              ".cu files."};
}

Diagnostic explain_cupy() {
  return {.kind = DiagnosticKind::StaticRuntime,
          .cause =
              "CuPy has CUDA's static runtime, which talks only to NVIDIA's driver, so nothing of "
              "it was simulated.",
          .remedy =
              "Launch the kernels with Numba or PyCUDA. The source of a RawKernel also runs in "
              "PyCUDA's SourceModule."};
}

/// Those that warpsim has libraries of its own for, if it was built with them.
constexpr std::array kReplaceable = {"libcublas.", "libcublasLt.", "libcufft.", "libcurand."};

Diagnostic explain_closed(const Refusal& refusal, const std::string& library) {
  return {.kind = DiagnosticKind::Unsupported,
          .cause = fmt::format("{} uses {}, which serves only a real GPU.",
                               file_name(refusal.program), library),
          .remedy = is_one_of(library, kReplaceable)
                        ? "This warpsim has no library of that name and version to stand in for "
                          "it. In its checkout, run `tools/setup.sh libraries` and build it again, "
                          "with the program's major version of CUDA."
                        : "warpsim simulates kernels that nvcc compiles from source."};
}

/// `words` are those of a command, or a shell's whole line.
void explain_escapes(const Refusal& refusal, std::vector<Diagnostic>& diagnostics) {
  std::istringstream line(refusal.library);
  std::vector<std::string> words{std::istream_iterator<std::string>(line), {}};
  words.push_back(refusal.library);
  for (const std::string& word : words) {
    const std::string path =
        word.find('/') != std::string::npos ? word : find_on_path(word).value_or("");
    if (is_executable_file(path) &&
        try_read_file(path).value_or("").find(kCudaSignature) != std::string::npos) {
      diagnostics.push_back(
          {.kind = DiagnosticKind::Toolchain,
           .cause = fmt::format("{} escaped the simulator: {} started it with an environment that "
                                "lacks warpsim's variables.",
                                file_name(path), file_name(refusal.program)),
           .remedy = "Let LD_AUDIT, WARPSIM_RUN and WARPSIM_RUNTIME through to it."});
    }
  }
}

Diagnostic explain(const Refusal& refusal, const std::string& runtime) {
  const std::string asker = file_name(refusal.asker);
  if (refusal.library.starts_with("libcudart")) {
    return {.kind = DiagnosticKind::Toolchain,
            .cause = fmt::format("{} needs {}, but this warpsim stands in for {}.", asker,
                                 refusal.library, runtime),
            .remedy = "Build the program and warpsim with the same major version of CUDA."};
  }
  return explain_closed(refusal, asker);
}

/// cuBLAS brings cuBLASLt with it, which its user may never have heard of.
bool only_repeats(const Refusal& refusal, const std::set<Refusal>& all) {
  return file_name(refusal.asker).starts_with("libcublasLt.") &&
         std::ranges::any_of(all, [](const Refusal& other) {
           return other.what == run_folder::kRefused &&
                  file_name(other.asker).starts_with("libcublas.");
         });
}

bool calls_closed_library(const std::set<Refusal>& all) {
  return std::ranges::any_of(all, [](const Refusal& one) {
    return one.what == run_folder::kRefused && is_one_of(one.asker, run_folder::kClosedLibraries);
  });
}

bool is_for_static_runtime(const Refusal& refusal) {
  return !refusal.library.starts_with("libcudart") &&
         !is_one_of(refusal.asker, run_folder::kClosedLibraries);
}

}  // namespace

std::vector<Diagnostic> explain_audit_log(const std::string& folder, const std::string& runtime) {
  std::vector<Diagnostic> diagnostics;
  std::set<std::string> with_static_runtime;
  const std::set<Refusal> refusals = read_audit_log(folder);
  for (const Refusal& refusal : refusals) {
    if (refusal.what == run_folder::kRelinked) {
      diagnostics.push_back({.cause = "The build named CUDA's static runtime, which cannot be "
                                      "simulated, so warpsim gave the linker the shared one."});
    } else if (refusal.what == run_folder::kUnwatched) {
      explain_escapes(refusal, diagnostics);
    } else if (refusal.what == run_folder::kRefusedWhileLoading) {
      // PyTorch loads them all, and its operators call none here.
      if (!calls_closed_library(refusals) && !is_installed_python_path(refusal.asker)) {
        diagnostics.push_back(
            {.cause = fmt::format("{} loads {}, whose calls would fail without a real GPU.",
                                  file_name(refusal.program), file_name(refusal.asker))});
      }
    } else if (refusal.what != run_folder::kRefused) {
      // One that loads is named when it asks for the driver.
      if (refusal.asker == refusal.program &&
          !refusals.contains({run_folder::kLoaded, refusal.library, refusal.program})) {
        diagnostics.push_back(explain_closed(refusal, refusal.library));
      }
    } else if (is_for_static_runtime(refusal) && refusal.asker.find("/cupy") != std::string::npos) {
      diagnostics.push_back(explain_cupy());
    } else if (is_for_static_runtime(refusal)) {
      with_static_runtime.insert(file_name(refusal.asker));
    } else if (!only_repeats(refusal, refusals)) {
      diagnostics.push_back(explain(refusal, runtime));
    }
  }
  if (!with_static_runtime.empty()) {
    diagnostics.push_back(
        explain_static_runtime({with_static_runtime.begin(), with_static_runtime.end()}));
  }
  return diagnostics;
}

}  // namespace warpsim::run
