// What cuBLASLt's descriptors hold. Each fits the opaque struct that a program may keep it in.
#pragma once

#include <cstdint>

#include "sim/api/libraries/cublas.h"

namespace warpsim::api {

struct MatrixLayout {
  uint32_t type = CUDA_R_32F;
  int32_t order = CUBLASLT_ORDER_COL;
  uint64_t rows = 0;
  uint64_t columns = 0;
  int64_t pitch = 0;
  int32_t batch = 1;
  int64_t stride = 0;
};

struct MatmulDescriptor {
  /// For a type: that of D.
  static constexpr int32_t kUnset = -1;

  int32_t compute = CUBLAS_COMPUTE_32F;
  int32_t scale_type = CUDA_R_32F;
  int32_t pointer_mode = CUBLASLT_POINTER_MODE_HOST;
  int32_t operation_a = CUBLAS_OP_N;
  int32_t operation_b = CUBLAS_OP_N;
  int32_t operation_c = CUBLAS_OP_N;
  uint32_t epilogue = CUBLASLT_EPILOGUE_DEFAULT;
  uint64_t bias = 0;
  int64_t bias_stride = 0;
  int32_t bias_type = kUnset;
  uint64_t auxiliary = 0;
  int64_t auxiliary_pitch = 0;
  int64_t auxiliary_stride = 0;
  int32_t auxiliary_type = kUnset;
  /// These two are hints.
  int32_t sm_count_target = 0;
  int8_t adds_fast = 0;
};

/// Refuses null.
const MatrixLayout& own(cublasLtMatrixLayout_t layout);
const MatmulDescriptor& own(cublasLtMatmulDesc_t descriptor);

}  // namespace warpsim::api
