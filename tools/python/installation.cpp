#include "tools/python/installation.h"

#include <fmt/core.h>

#include <optional>

#include "shared/support/process.h"
#include "shared/support/text.h"

namespace warpsim::python {

bool is_script(std::string_view path) { return path.ends_with(".py"); }

std::string require_interpreter() {
  for (const char* name : {"python3", "python"}) {
    if (const std::optional<std::string> path = find_on_path(name)) {
      return *path;
    }
  }
  throw Error(DiagnosticKind::Toolchain, "Neither python3 nor python is on PATH.",
              fmt::format("Activate the environment that has it, or install it: `apt install "
                          "python3`, or with Numba `conda install -c conda-forge {}`.",
                          kNumba.conda_packages));
}

Diagnostic explain_missing(const Package& package, const std::string& interpreter) {
  return {.kind = DiagnosticKind::Toolchain,
          .cause = fmt::format("{} is not installed for {}.", package.title, interpreter),
          .remedy =
              fmt::format("Activate the environment that has it, or install it: `conda install -c "
                          "conda-forge {}`, or `{} -m pip install {}`.",
                          package.conda_packages, shell_word(interpreter),
                          fmt::format(fmt::runtime(package.pip_requirement), WARPSIM_CUDA_MAJOR))};
}

std::string require_package(const Package& package) {
  constexpr const char* kFind =
      "import importlib.util, sys; "
      "print(importlib.util.find_spec(sys.argv[1]).submodule_search_locations[0])";
  const std::string interpreter = require_interpreter();
  const Captured found = run_captured({.words = {interpreter, "-c", kFind, package.module}});
  if (!found.exit.succeeded()) {
    throw Error(explain_missing(package, interpreter));
  }
  return std::string(trimmed(found.output));
}

}  // namespace warpsim::python
