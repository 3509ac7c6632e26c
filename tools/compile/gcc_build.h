// Turns C, C++ and Fortran with OpenACC's or OpenMP's directives into a program, through gcc.
#pragma once

#include "shared/support/cache.h"
#include "tools/compile/build.h"

namespace warpsim::compile {

/// Whether the request has a Fortran source, -fopenacc or -fopenmp.
bool is_for_gcc(const BuildRequest& request);

/// Optimizes as with -O2 unless the flags name a level. Throws an Error, with gcc's own words if
/// the sources do not compile.
Program build_with_gcc(const BuildRequest& request, const Cache& cache);

}  // namespace warpsim::compile
