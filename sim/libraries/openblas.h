// OpenBLAS, which is opened by the first call that needs it. So a program that only links cuBLAS
// starts none of its threads.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "sim/libraries/operand.h"

namespace warpsim::libraries {

/// A routine of Fortran's BLAS, which takes all its arguments by address.
class BlasRoutine {
 public:
  static constexpr size_t kMostArguments = 13;
  using Addresses = std::array<const void*, kMostArguments>;

  /// "gemm" and F32 give sgemm. Throws an Error if OpenBLAS is not installed.
  BlasRoutine(std::string_view stem, Type type);

  void operator()(const Addresses& arguments) const;

 private:
  void* function_;
};

/// Refuses a number that OpenBLAS cannot take.
int32_t blas_integer(int64_t number);

}  // namespace warpsim::libraries
