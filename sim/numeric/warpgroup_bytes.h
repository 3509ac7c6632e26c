// wgmma on floats of 8 bits. Unlike mma, it adds all 32 products and the sum in one block, and
// keeps only 13 bits below the largest exponent.
#pragma once

#include "sim/numeric/matrix.h"

namespace warpsim::numeric {

void multiply_warpgroup_bytes(const MatrixProduct& product, const ProductRegisters& registers);

}  // namespace warpsim::numeric
