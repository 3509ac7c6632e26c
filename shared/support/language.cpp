#include "shared/support/language.h"

#include <algorithm>
#include <array>
#include <string>

#include "shared/support/directive.h"
#include "shared/support/numba_names.h"
#include "shared/support/text.h"
#include "shared/support/triton_names.h"

namespace warpsim {
namespace {

constexpr auto kCudaEndings = std::to_array<std::string_view>({".cu", ".cuh"});
constexpr auto kFortranEndings =
    std::to_array<std::string_view>({".f", ".for", ".ftn", ".f77", ".f90", ".f95", ".f03", ".f08"});

}  // namespace

Language language_of(std::string_view file, std::string_view symbol) {
  const std::string path = lower_case(file);
  const auto ends = [&](std::string_view ending) { return path.ends_with(ending); };
  if (std::ranges::any_of(kCudaEndings, ends)) {
    return Language::CudaCpp;
  }
  if (read_triton_name(symbol)) {
    return Language::Triton;
  }
  // A script can also hold CUDA C++, in a string for PyCUDA.
  if (symbol.empty() ? ends(".py") : read_numba_name(symbol).has_value()) {
    return Language::Python;
  }
  if (std::ranges::any_of(kFortranEndings, ends)) {
    return Language::Fortran;
  }
  // nvcc compiles no kernel from a .c file.
  return file.ends_with(".c") || is_outlined_region(symbol) ? Language::CDirectives
                                                            : Language::CudaCpp;
}

const char* Wording::in(Language language) const {
  const char* own = nullptr;
  switch (language) {
    case Language::CudaCpp:
      break;
    case Language::Python:
      own = python;
      break;
    case Language::CDirectives:
      own = directives;
      break;
    case Language::Fortran:
      own = fortran != nullptr ? fortran : directives;
      break;
    case Language::Triton:
      own = triton;
      break;
  }
  return own != nullptr ? own : cuda;
}

}  // namespace warpsim
