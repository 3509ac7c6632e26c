// What each family of cuBLAS's routines does with its arguments: it refuses them as a GPU does, or
// plans a library call.
#pragma once

#include "sim/libraries/blas_arguments.h"

namespace warpsim::libraries {

// Level 1, element by element.
/// amax and amin.
Planned find_extreme(const Arguments& arguments);
/// asum and nrm2.
Planned take_norm(const Arguments& arguments);
/// dot, dotu and dotc.
Planned take_dot(const Arguments& arguments);
Planned scale_vector(const Arguments& arguments);
/// axpy, copy, swap and rot.
Planned combine_vectors(const Arguments& arguments);

// These go to the routine of the same name in OpenBLAS.
/// rotg and rotmg.
Planned make_rotation(const Arguments& arguments);
/// rotm.
Planned rotate_modified(const Arguments& arguments);
/// gbmv.
Planned apply_banded(const Arguments& arguments);
/// A symmetric, Hermitian or triangular matrix, which may be banded or packed, and a vector.
Planned apply_square(const Arguments& arguments);
/// ger, syr, her and their like.
Planned update_by_vectors(const Arguments& arguments);
/// syrk, herk, syr2k and her2k.
Planned update_by_matrices(const Arguments& arguments);
/// symm, hemm, trmm and trsm.
Planned apply_from_side(const Arguments& arguments);

/// gemm in all its forms.
Planned multiply_matrices(const Arguments& arguments);
/// gemv, which unlike OpenBLAS's takes an increment of 0.
Planned multiply_vector(const Arguments& arguments);
/// syrkx and herkx.
Planned multiply_into_triangle(const Arguments& arguments);
/// geam.
Planned add_matrices(const Arguments& arguments);
/// dgmm.
Planned multiply_by_diagonal(const Arguments& arguments);

}  // namespace warpsim::libraries
