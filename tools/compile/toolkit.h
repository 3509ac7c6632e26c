// Finds the CUDA toolkit whose nvcc compiles the user's sources.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace warpsim::compile {

struct Toolkit {
  std::string nvcc;
  /// Empty if there is none.
  std::string ptxas;
  std::vector<std::string> include_folders;
};

/// The toolkit of the nvcc on PATH; else the one in CUDA_HOME; else, unless CUDA_HOME asks for
/// another, the one that warpsim was built with.
std::optional<Toolkit> find_toolkit();

/// The same, but throws an Error that says where it looked and what to install.
Toolkit require_toolkit();

}  // namespace warpsim::compile
