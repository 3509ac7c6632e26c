// The product of matrices, D = epilogue(alpha A B + beta C), in any mix of types. cuBLAS's gemm in
// all its forms and cuBLASLt's matmul both come here.
#pragma once

#include <cstdint>
#include <string>

#include "sim/libraries/operand.h"

namespace warpsim::libraries {

/// Numbered as cublasComputeType_t is.
enum class Compute : uint8_t {
  F16 = 64,
  F32 = 68,
  F64 = 70,
  I32 = 72,
  F32ByHalves = 74,
  F32ByBfloat16 = 75,
  F32ByTf32 = 77,
};

/// A pedantic type is the plain one. Refuses a number that is no type.
Compute compute_numbered(int64_t number);
/// That of alpha and beta.
Type scale_type_of(Compute compute, Type result);
/// Refuses the types for which a GPU has no product.
void require_product_of(Compute compute, Type a, Type b, Type result);

/// Its bits are those of cublasLtEpilogue_t.
struct Epilogue {
  enum Step : uint16_t {
    kRelu = 2,
    kBias = 4,
    kReluGradient = 8,
    kBiasGradient = 16,
    kGelu = 32,
    kGeluGradient = 64,
    kAuxiliary = 128,
    kSumsOfA = 256,
    kSumsOfB = 512,
    kAnyBias = kBias | kBiasGradient | kSumsOfA | kSumsOfB,
  };

  uint32_t steps = 0;
  /// A vector: added to each column, or written as a gradient.
  Operand bias;
  /// What went into the activation. For ReLU that is only a bit for each element.
  Operand auxiliary;

  bool has(uint32_t any) const { return (steps & any) != 0; }
};

/// The part of D that is written. The first two are numbered as cublasFillMode_t is.
enum class Part : uint8_t { Lower, Upper, All };

struct Product {
  Operand alpha;
  Operand a;
  Operand b;
  Operand beta;
  Operand c;
  Operand d;
  Compute compute = Compute::F32;
  Epilogue epilogue;
  Part part = Part::All;
  /// Its diagonal is real.
  bool is_hermitian = false;
};

/// The shapes have to agree.
LibraryCall call_of(std::string name, Product product);

}  // namespace warpsim::libraries
