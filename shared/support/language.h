// The language that a kernel's source line is written in, so that a remedy can speak it.
#pragma once

#include <cstdint>
#include <string_view>

namespace warpsim {

enum class Language : uint8_t {
  CudaCpp,
  /// Compiled by Numba.
  Python,
  /// C or C++ with OpenACC or OpenMP directives.
  CDirectives,
  /// With OpenACC or OpenMP directives.
  Fortran,
  Triton,
};

inline bool has_directives(Language language) {
  return language == Language::CDirectives || language == Language::Fortran;
}

/// Of a line of `file` in the kernel whose mangled name is `symbol`. Either may be empty.
Language language_of(std::string_view file, std::string_view symbol = {});

/// One sentence, in the terms of each language. Where one is left out, Fortran takes that of the
/// directives, and the others that of CUDA C++.
struct Wording {
  const char* cuda = nullptr;
  const char* python = nullptr;
  const char* directives = nullptr;
  const char* fortran = nullptr;
  const char* triton = nullptr;

  const char* in(Language language) const;
};

}  // namespace warpsim
