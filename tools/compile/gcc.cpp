#include "tools/compile/gcc.h"

#include <fmt/core.h>

#include "shared/support/files.h"
#include "shared/support/process.h"
#include "shared/support/read_number.h"
#include "shared/support/text.h"

namespace warpsim::compile {
namespace {

constexpr uint32_t kOldestVersion = 12;
constexpr uint32_t kNewestVersionTried = 20;

std::string answer_of(const std::string& driver, const char* question) {
  return std::string(trimmed(run_captured({.words = {driver, question}}).output));
}

/// 0 if it does not tell.
uint32_t major_version_of(const std::string& driver) {
  const std::string version = answer_of(driver, "-dumpversion");
  return read_number<uint32_t>(version.substr(0, version.find('.'))).value_or(0);
}

/// "gfortran" for x86_64-linux-gnu-gfortran-12, which is also its package's name.
std::string language_of(const std::string& driver) {
  const std::string name = file_name(driver);
  for (const char* language : {"gfortran", "g++"}) {
    if (name.find(language) != std::string::npos) {
      return language;
    }
  }
  return "gcc";
}

}  // namespace

Gcc examine_gcc(const std::string& driver) {
  // gcc repeats the name of a program that it does not find.
  const std::string path = answer_of(driver, "-print-prog-name=accel/nvptx-none/mkoffload");
  const bool can_offload = path.starts_with('/') && major_version_of(driver) >= kOldestVersion;
  return {driver, can_offload ? path : ""};
}

Gcc require_gcc(const std::string& name, bool must_offload) {
  const std::optional<std::string> usual = find_on_path(name);
  if (usual) {
    if (Gcc gcc = examine_gcc(*usual); !must_offload || !gcc.offload_compiler.empty()) {
      return gcc;
    }
  }
  for (uint32_t version = kNewestVersionTried; version >= kOldestVersion; --version) {
    if (const auto path = find_on_path(fmt::format("{}-{}", name, version))) {
      if (Gcc gcc = examine_gcc(*path); !must_offload || !gcc.offload_compiler.empty()) {
        return gcc;
      }
    }
  }
  if (usual) {
    throw Error(explain_missing_offload_compiler(*usual));
  }
  throw Error(DiagnosticKind::Toolchain, fmt::format("There is no {} on PATH.", name),
              fmt::format("On Debian and Ubuntu, run `sudo apt install {}{}`.", name,
                          must_offload ? " gcc-offload-nvptx" : ""));
}

Diagnostic explain_missing_offload_compiler(const std::string& driver) {
  const uint32_t version = major_version_of(driver);
  if (version < kOldestVersion) {
    return {.kind = DiagnosticKind::Toolchain,
            .cause = fmt::format("{} is older than gcc {}, so it cannot make kernels of directives "
                                 "that today's CUDA takes.",
                                 driver, kOldestVersion),
            .remedy = fmt::format(
                "On Debian and Ubuntu, run `sudo apt install {0}-{1} gcc-{1}-offload-nvptx`.",
                language_of(driver), kOldestVersion)};
  }
  return {.kind = DiagnosticKind::Toolchain,
          .cause = fmt::format("{} lacks its offload compiler for NVIDIA's GPUs, so it cannot make "
                               "kernels of directives.",
                               driver),
          .remedy = fmt::format(
              "On Debian and Ubuntu, run `sudo apt install gcc-{}-offload-nvptx`.", version)};
}

}  // namespace warpsim::compile
