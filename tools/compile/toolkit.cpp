#include "tools/compile/toolkit.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "shared/diagnostic.h"
#include "shared/files.h"
#include "shared/process.h"

namespace warpsim::compile {
namespace {

namespace fs = std::filesystem;

std::optional<std::string> find_nvcc() {
  if (auto on_path = find_on_path("nvcc")) {
    return on_path;
  }
  const std::string home = environment_variable("CUDA_HOME");
  const std::string candidate = home.empty() ? WARPSIM_BUILD_NVCC : home + "/bin/nvcc";
  return is_executable_file(candidate) ? std::optional(candidate) : std::nullopt;
}

/// Adds the folder by its given name and by its real one, since line tables may use either.
void add_if_present(std::vector<std::string>& folders, const fs::path& folder) {
  std::error_code missing;
  const fs::path real = fs::canonical(folder, missing);
  for (const std::string& name : {folder.string(), real.string()}) {
    if (!missing && std::find(folders.begin(), folders.end(), name) == folders.end()) {
      folders.push_back(name);
    }
  }
}

void add_include_folders(std::vector<std::string>& folders, const fs::path& root) {
  add_if_present(folders, root / "include");
  std::error_code missing;
  for (const fs::directory_entry& target : fs::directory_iterator(root / "targets", missing)) {
    add_if_present(folders, target.path() / "include");
  }
}

}  // namespace

std::optional<std::string> Toolkit::library(const std::string& name) const {
  for (const std::string& headers : include_folders) {
    for (const char* folder : {"lib64", "lib"}) {
      const fs::path path = fs::path(headers).replace_filename(folder) / name;
      if (std::error_code missing; fs::exists(path, missing)) {
        return path;
      }
    }
  }
  return std::nullopt;
}

std::optional<Toolkit> find_toolkit() {
  const std::optional<std::string> found = find_nvcc();
  if (!found) {
    return std::nullopt;
  }
  const fs::path given = fs::absolute(*found).lexically_normal();
  const fs::path real = fs::canonical(given);
  // nvcc finds its parts beside the name that it was called by, which a lone link would break.
  const bool needs_real_name = !fs::exists(given.parent_path() / "nvcc.profile") &&
                               fs::exists(real.parent_path() / "nvcc.profile");

  Toolkit toolkit{.nvcc = needs_real_name ? real : given};
  const fs::path ptxas = real.parent_path() / "ptxas";
  toolkit.ptxas = is_executable_file(ptxas) ? ptxas.string() : find_on_path("ptxas").value_or("");
  add_include_folders(toolkit.include_folders, fs::path(toolkit.nvcc).parent_path().parent_path());
  add_include_folders(toolkit.include_folders, real.parent_path().parent_path());
  return toolkit;
}

Toolkit require_toolkit() {
  if (std::optional<Toolkit> toolkit = find_toolkit()) {
    return *std::move(toolkit);
  }
  const std::string home = environment_variable("CUDA_HOME");
  throw Error(DiagnosticKind::Toolchain,
              fmt::format("Compiling CUDA sources takes nvcc, which is not on PATH, and {}.",
                          home.empty() ? "CUDA_HOME is not set"
                                       : fmt::format("not in CUDA_HOME ({}/bin)", home)),
              "Put the bin folder of a CUDA Toolkit 12 or 13 on PATH, or set CUDA_HOME to the "
              "toolkit. It needs no GPU; warpsim's tools/quickstart.sh installs one.");
}

std::vector<uint32_t> architectures_of(const Toolkit& toolkit) {
  constexpr std::string_view kPrefix = "sm_";
  const std::string list = run_captured({.words = {toolkit.nvcc, "--list-gpu-code"},
                                         .environment = {{"NVCC_PREPEND_FLAGS", std::nullopt},
                                                         {"NVCC_APPEND_FLAGS", std::nullopt}}})
                               .output;
  std::vector<uint32_t> numbers;
  for (size_t at = list.find(kPrefix); at != std::string::npos; at = list.find(kPrefix, at + 1)) {
    numbers.push_back(std::strtoul(list.c_str() + at + kPrefix.size(), nullptr, 10));
  }
  return numbers;
}

}  // namespace warpsim::compile
