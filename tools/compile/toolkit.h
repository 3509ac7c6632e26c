// Finds the CUDA toolkit whose nvcc compiles the user's sources.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace warpsim::compile {

struct Toolkit {
  std::string nvcc;
  /// Empty if there is none.
  std::string ptxas;
  std::vector<std::string> include_folders;

  /// The path of one of its libraries, which lie beside its headers.
  std::optional<std::string> library(const std::string& name) const;
};

/// The toolkit of the nvcc on PATH; else the one in CUDA_HOME; else, unless CUDA_HOME asks for
/// another, the one that warpsim was built with.
std::optional<Toolkit> find_toolkit();

/// The same, but throws an Error that says where it looked and what to install.
Toolkit require_toolkit();

/// What its nvcc can compile for, 90 for sm_90. Empty if nvcc does not tell.
std::vector<uint32_t> architectures_of(const Toolkit& toolkit);

}  // namespace warpsim::compile
