// Finds a gcc that can make kernels of OpenACC's and OpenMP's directives.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "shared/support/diagnostic.h"

namespace warpsim::compile {

struct Gcc {
  /// The path of gcc, g++ or gfortran.
  std::string driver;
  /// The path of the program that makes PTX for it; empty if it has none.
  std::string offload_compiler;
};

/// Asks the driver at this path. One before gcc 12 counts as having no offload compiler, since it
/// writes no PTX that ptxas still takes.
Gcc examine_gcc(const std::string& driver);

/// `name` is "gcc", "g++" or "gfortran". That on PATH, unless only one such as gcc-12 can offload.
/// Throws an Error that says what to install if there is none, or `must_offload` and none can.
Gcc require_gcc(const std::string& name, bool must_offload);

/// What to install so that the driver at this path can offload.
Diagnostic explain_missing_offload_compiler(const std::string& driver);

}  // namespace warpsim::compile
