// The user's Python and its CUDA packages: what is there, and how to get what is not.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "shared/support/diagnostic.h"

namespace warpsim::python {

struct Package {
  const char* title;
  /// As in an import statement.
  const char* module;
  /// What conda-forge has it as, with what it needs in order to compile.
  const char* conda_packages;
  /// The same for pip, with {} for CUDA's major version.
  const char* pip_requirement;
};

inline constexpr Package kNumba{"Numba", "numba", "numba-cuda cuda-nvcc-impl cuda-nvrtc",
                                "'numba-cuda[cu{}]'"};
inline constexpr Package kPyCuda{"PyCUDA", "pycuda", "pycuda", "pycuda"};
inline constexpr Package kTriton{"Triton", "triton", "triton pytorch-cpu numpy", "torch numpy"};
/// A failed import of one of these is explained. PyTorch tries to import Triton by itself.
inline constexpr std::array kPackages = {kNumba, kPyCuda};

bool is_script(std::string_view path);

/// python3 on PATH, or else python. Throws an Error.
std::string require_interpreter();

/// Says that the interpreter lacks the package, and gives the commands that install it.
Diagnostic explain_missing(const Package& package, const std::string& interpreter);

/// Where require_interpreter() has the package, without importing it. Throws an Error.
std::string require_package(const Package& package);

}  // namespace warpsim::python
