// Tells the user why the directives of a source will not put its loops on the GPU.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "shared/support/diagnostic.h"

namespace warpsim::compile {

/// Which directives a build heeds.
struct DirectiveFlags {
  bool openacc = false;
  bool openmp = false;

  bool any() const { return openacc || openmp; }
};

/// The first line of a source with a directive of each kind; 0 where it has none.
struct Directives {
  uint32_t openacc = 0;
  /// Of a target region. OpenMP's other directives are for the host's threads.
  uint32_t openmp_target = 0;
  uint32_t openmp = 0;

  bool offload_with(DirectiveFlags flags) const {
    return (flags.openacc && openacc != 0) || (flags.openmp && openmp_target != 0);
  }
};

/// Of a source in C, C++ or Fortran. One that cannot be read has none.
Directives directives_in(const std::string& source);

/// A note if the source has directives for the GPU, and the flags heed none of them.
std::optional<Diagnostic> explain_ignored(const std::string& source, const Directives& directives,
                                          DirectiveFlags flags);

/// The same for all of a program's inputs, and a note if OpenMP is on but nothing is for the GPU.
std::vector<Diagnostic> explain_directives(const std::vector<std::string>& inputs,
                                           DirectiveFlags flags);

}  // namespace warpsim::compile
