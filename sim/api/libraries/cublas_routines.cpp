// cuBLAS's routines: a row for each, which names its parameters and the family that plans it.
#include <algorithm>
#include <array>
#include <cctype>
#include <cstdio>
#include <span>
#include <string>
#include <type_traits>

#include "sim/api/libraries/cublas.h"
#include "sim/libraries/blas.h"

namespace warpsim::api {
namespace {

using namespace libraries;

/// As cuBLAS spells a routine in its message. Empty for one that prints none.
std::string label_of(const Signature& signature) {
  std::string name(signature.name.substr(std::string_view("cublas").size()));
  if (signature.stem == "gemv" || signature.stem == "symv" || signature.stem == "hemv") {
    return {};
  }
  if (name.starts_with("Gemm")) {
    return "GEMM_EX ";
  }
  if (name.ends_with("Ex")) {
    return name.front() + std::string("GEMM_EX ");
  }
  if (name.ends_with("Batched")) {
    return signature.stem == "trsm" ? name.front() + std::string("BATCHED TRSM ") : name;
  }
  name = name.front() + std::string(signature.stem == "syrkx" ? "syrk" : signature.stem);
  std::ranges::transform(name, name.begin(), [](char letter) { return std::toupper(letter); });
  // Most are padded as Fortran's names are.
  name.resize(signature.stem == "trmm" ? 5 : signature.stem == "syr2" ? 7 : 6, ' ');
  return name;
}

/// As BLAS's xerbla does, and on standard output as on a GPU.
void print_illegal(const Signature& signature, int parameter) {
  if (const std::string label = label_of(signature); !label.empty()) {
    std::printf(" ** On entry to %s parameter number %d had an illegal value\n", label.c_str(),
                parameter);
  }
}

cublasStatus_t run(const Signature& signature, bool has_long_indices, cublasHandle_t handle,
                   std::span<const int64_t> values) {
  const auto body = [&] {
    const cublasContext& context = place_for(handle, Reason::NoHandle);
    const unsigned math = context.math & ~CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
    const Modes modes{context.pointer_mode == CUBLAS_POINTER_MODE_DEVICE,
                      math == CUBLAS_TF32_TENSOR_OP_MATH || math == CUBLAS_TENSOR_OP_MATH,
                      has_long_indices, is_device_memory};
    try {
      if (Planned planned = signature.plan({signature, values, modes}); planned.call.compute) {
        submit(context.stream, std::move(planned.call), planned.waits);
      }
    } catch (const Refusal& refusal) {
      if (refusal.parameter != 0) {
        print_illegal(signature, refusal.parameter);
      }
      throw;
    }
  };
  return cublas_call(body, signature.name);
}

template <class Argument>
int64_t number_of(Argument argument) {
  if constexpr (std::is_pointer_v<Argument>) {
    return reinterpret_cast<int64_t>(argument);
  } else {
    return static_cast<int64_t>(argument);
  }
}

template <const Signature& kSignature, bool kHasLongIndices, class... Parameters>
cublasStatus_t entry(cublasHandle_t handle, Parameters... arguments) {
  static_assert(std::ranges::count(kSignature.parameters, ' ') + 1 == sizeof...(arguments));
  return run(kSignature, kHasLongIndices, handle, std::array{number_of(arguments)...});
}

}  // namespace
}  // namespace warpsim::api

using namespace warpsim::api;
using namespace warpsim::libraries;

// NOLINTBEGIN(bugprone-macro-parentheses, readability-identifier-naming)
#define SIGNATURE(name, type, stem, plan, parameters) \
  constexpr Signature k##name { "cublas" #name, Type::type, #stem, plan, parameters }
#define EXPORT_ROUTINE(name, symbol, has_long_indices) \
  EXPORT_INSTANCE(cublas##symbol, cublas##symbol, entry<k##name, has_long_indices>)
/// `version` is _v2 for the routines that cuBLAS once had without a handle.
#define ROUTINE(name, version, ...)           \
  SIGNATURE(name, __VA_ARGS__);               \
  EXPORT_ROUTINE(name, name##version, false); \
  EXPORT_ROUTINE(name, name##version##_64, true)
#define WITHOUT_SIZES(name, ...) \
  SIGNATURE(name, __VA_ARGS__);  \
  EXPORT_ROUTINE(name, name##_v2, false)
/// The header overloads these for C++, so the one with 32-bit sizes is defined by hand.
#define OVERLOADED(name, ...)   \
  SIGNATURE(name, __VA_ARGS__); \
  EXPORT_ROUTINE(name, name##_64, true)

#define FORM(letter, type, stem, form, version, ...) \
  ROUTINE(letter##stem##form, version, type, stem, __VA_ARGS__)
#define REAL(...)            \
  FORM(S, F32, __VA_ARGS__); \
  FORM(D, F64, __VA_ARGS__)
#define COMPLEX(...)         \
  FORM(C, C32, __VA_ARGS__); \
  FORM(Z, C64, __VA_ARGS__)
#define ALL(...)     \
  REAL(__VA_ARGS__); \
  COMPLEX(__VA_ARGS__)

// clang-format off
// Level 1.
#define EXTREME(stem)                                                                  \
  ROUTINE(Is##stem, _v2, F32, stem, find_extreme, "n x incx result:index");            \
  ROUTINE(Id##stem, _v2, F64, stem, find_extreme, "n x incx result:index");            \
  ROUTINE(Ic##stem, _v2, C32, stem, find_extreme, "n x incx result:index");            \
  ROUTINE(Iz##stem, _v2, C64, stem, find_extreme, "n x incx result:index");            \
  ROUTINE(I##stem##Ex, , F32, stem, find_extreme, "n x xtype incx result:index")
#define NORM(stem, extended)                                                           \
  REAL(stem, , _v2, take_norm, "n x incx result");                                     \
  ROUTINE(Sc##stem, _v2, C32, stem, take_norm, "n x incx result:real");                \
  ROUTINE(Dz##stem, _v2, C64, stem, take_norm, "n x incx result:real");                \
  ROUTINE(extended, , F32, stem, take_norm, "n x xtype incx result resulttype executiontype")
EXTREME(amax);
EXTREME(amin);
NORM(asum, AsumEx);
NORM(nrm2, Nrm2Ex);
REAL(dot, , _v2, take_dot, "n x incx y incy result");
COMPLEX(dotu, , _v2, take_dot, "n x incx y incy result");
COMPLEX(dotc, , _v2, take_dot, "n x incx y incy result");
ROUTINE(DotEx, , F32, dotu, take_dot, "n x xtype incx y ytype incy result resulttype executiontype");
ROUTINE(DotcEx, , F32, dotc, take_dot, "n x xtype incx y ytype incy result resulttype executiontype");
ALL(scal, , _v2, scale_vector, "n alpha x incx");
ROUTINE(Csscal, _v2, C32, scal, scale_vector, "n alpha:real x incx");
ROUTINE(Zdscal, _v2, C64, scal, scale_vector, "n alpha:real x incx");
ROUTINE(ScalEx, , F32, scal, scale_vector, "n alpha alphatype x xtype incx executiontype");
ALL(axpy, , _v2, combine_vectors, "n alpha x incx y incy");
ALL(copy, , _v2, combine_vectors, "n x incx y incy");
ALL(swap, , _v2, combine_vectors, "n x incx y incy");
ALL(rot, , _v2, combine_vectors, "n x incx y incy c:real s");
ROUTINE(Csrot, _v2, C32, rot, combine_vectors, "n x incx y incy c:real s:real");
ROUTINE(Zdrot, _v2, C64, rot, combine_vectors, "n x incx y incy c:real s:real");
ROUTINE(AxpyEx, , F32, axpy, combine_vectors, "n alpha alphatype x xtype incx y ytype incy executiontype");
ROUTINE(CopyEx, , F32, copy, combine_vectors, "n x xtype incx y ytype incy");
ROUTINE(SwapEx, , F32, swap, combine_vectors, "n x xtype incx y ytype incy");
ROUTINE(RotEx, , F32, rot, combine_vectors, "n x xtype incx y ytype incy c s cstype executiontype");
REAL(rotm, , _v2, rotate_modified, "n x incx y incy param");
WITHOUT_SIZES(Srotg, F32, rotg, make_rotation, "a b c s");
WITHOUT_SIZES(Drotg, F64, rotg, make_rotation, "a b c s");
WITHOUT_SIZES(Crotg, C32, rotg, make_rotation, "a b c:real s");
WITHOUT_SIZES(Zrotg, C64, rotg, make_rotation, "a b c:real s");
WITHOUT_SIZES(Srotmg, F32, rotmg, make_rotation, "d1 d2 x1 y1 param");
WITHOUT_SIZES(Drotmg, F64, rotmg, make_rotation, "d1 d2 x1 y1 param");

// Level 2.
ALL(gemv, , _v2, multiply_vector, "trans m n alpha A lda x incx beta y incy");
ALL(gemv, Batched, , multiply_vector, "trans m n alpha A:array lda x:array incx beta y:array incy batchCount");
ALL(gemv, StridedBatched, , multiply_vector,
    "trans m n alpha A lda strideA x incx stridex beta y incy stridey batchCount");
ALL(gbmv, , _v2, apply_banded, "trans m n kl ku alpha A lda x incx beta y incy");
ALL(symv, , _v2, apply_square, "uplo n alpha A lda x incx beta y incy");
COMPLEX(hemv, , _v2, apply_square, "uplo n alpha A lda x incx beta y incy");
REAL(sbmv, , _v2, apply_square, "uplo n k alpha A lda x incx beta y incy");
COMPLEX(hbmv, , _v2, apply_square, "uplo n k alpha A lda x incx beta y incy");
REAL(spmv, , _v2, apply_square, "uplo n alpha AP x incx beta y incy");
COMPLEX(hpmv, , _v2, apply_square, "uplo n alpha AP x incx beta y incy");
ALL(trmv, , _v2, apply_square, "uplo trans diag n A lda x incx");
ALL(trsv, , _v2, apply_square, "uplo trans diag n A lda x incx");
ALL(tbmv, , _v2, apply_square, "uplo trans diag n k A lda x incx");
ALL(tbsv, , _v2, apply_square, "uplo trans diag n k A lda x incx");
ALL(tpmv, , _v2, apply_square, "uplo trans diag n AP x incx");
ALL(tpsv, , _v2, apply_square, "uplo trans diag n AP x incx");
REAL(ger, , _v2, update_by_vectors, "m n alpha x incx y incy A lda");
COMPLEX(geru, , _v2, update_by_vectors, "m n alpha x incx y incy A lda");
COMPLEX(gerc, , _v2, update_by_vectors, "m n alpha x incx y incy A lda");
ALL(syr, , _v2, update_by_vectors, "uplo n alpha x incx A lda");
COMPLEX(her, , _v2, update_by_vectors, "uplo n alpha:real x incx A lda");
REAL(spr, , _v2, update_by_vectors, "uplo n alpha x incx AP");
COMPLEX(hpr, , _v2, update_by_vectors, "uplo n alpha:real x incx AP");
REAL(syr2, , _v2, update_by_vectors, "uplo n alpha x incx y incy A lda");
COMPLEX(her2, , _v2, update_by_vectors, "uplo n alpha x incx y incy A lda");
REAL(spr2, , _v2, update_by_vectors, "uplo n alpha x incx y incy AP");
COMPLEX(hpr2, , _v2, update_by_vectors, "uplo n alpha x incx y incy AP");

// Level 3.
constexpr std::string_view kPlain = "transa transb m n k alpha A lda B ldb beta C ldc";
constexpr std::string_view kBatched = "transa transb m n k alpha A:array lda B:array ldb beta C:array ldc batchCount";
constexpr std::string_view kStrided =
    "transa transb m n k alpha A lda strideA B ldb strideB beta C ldc strideC batchCount";
constexpr std::string_view kMixed = "transa transb m n k alpha A Atype lda B Btype ldb beta C Ctype ldc";
ALL(gemm, , _v2, multiply_matrices, kPlain);
ALL(gemm, Batched, , multiply_matrices, kBatched);
ALL(gemm, StridedBatched, , multiply_matrices, kStrided);
COMPLEX(gemm, 3m, , multiply_matrices, kPlain);
FORM(H, F16, gemm, , , multiply_matrices, kPlain);
FORM(H, F16, gemm, Batched, , multiply_matrices, kBatched);
FORM(H, F16, gemm, StridedBatched, , multiply_matrices, kStrided);
FORM(S, F32, gemm, Ex, , multiply_matrices, kMixed);
FORM(C, C32, gemm, Ex, , multiply_matrices, kMixed);
OVERLOADED(GemmEx, F32, gemm, multiply_matrices,
    "transa transb m n k alpha A Atype lda B Btype ldb beta C Ctype ldc computetype algo");
OVERLOADED(GemmBatchedEx, F32, gemm, multiply_matrices,
    "transa transb m n k alpha A:array Atype lda B:array Btype ldb beta C:array Ctype ldc "
    "batchCount computetype algo");
OVERLOADED(GemmStridedBatchedEx, F32, gemm, multiply_matrices,
    "transa transb m n k alpha A Atype lda strideA B Btype ldb strideB beta C Ctype ldc "
    "strideC batchCount computetype algo");
ALL(syrk, , _v2, update_by_matrices, "uplo trans n k alpha A lda beta C ldc");
COMPLEX(herk, , _v2, update_by_matrices, "uplo trans n k alpha:real A lda beta:real C ldc");
ALL(syr2k, , _v2, update_by_matrices, "uplo trans n k alpha A lda B ldb beta C ldc");
COMPLEX(her2k, , _v2, update_by_matrices, "uplo trans n k alpha A lda B ldb beta:real C ldc");
ALL(syrkx, , , multiply_into_triangle, "uplo trans n k alpha A lda B ldb beta C ldc");
COMPLEX(herkx, , , multiply_into_triangle, "uplo trans n k alpha A lda B ldb beta C ldc");
ALL(symm, , _v2, apply_from_side, "side uplo m n alpha A lda B ldb beta C ldc");
COMPLEX(hemm, , _v2, apply_from_side, "side uplo m n alpha A lda B ldb beta C ldc");
ALL(trmm, , _v2, apply_from_side, "side uplo trans diag m n alpha A lda B ldb C ldc");
ALL(trsm, , _v2, apply_from_side, "side uplo trans diag m n alpha A lda B ldb");
ALL(trsm, Batched, , apply_from_side, "side uplo trans diag m n alpha A:array lda B:array ldb batchCount");
ALL(geam, , , add_matrices, "transa transb m n alpha A lda beta B ldb C ldc");
ALL(dgmm, , , multiply_by_diagonal, "side m n A lda x incx C ldc");
// clang-format on
// NOLINTEND(bugprone-macro-parentheses, readability-identifier-naming)

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t transa,
                            cublasOperation_t transb, int m, int n, int k, const void* alpha,
                            const void* a, cudaDataType a_type, int lda, const void* b,
                            cudaDataType b_type, int ldb, const void* beta, void* c,
                            cudaDataType c_type, int ldc, cublasComputeType_t compute,
                            cublasGemmAlgo_t algo) {
  return entry<kGemmEx, false>(handle, transa, transb, m, n, k, alpha, a, a_type, lda, b, b_type,
                               ldb, beta, c, c_type, ldc, compute, algo);
}

cublasStatus_t cublasGemmBatchedEx(cublasHandle_t handle, cublasOperation_t transa,
                                   cublasOperation_t transb, int m, int n, int k, const void* alpha,
                                   const void* const a[], cudaDataType a_type, int lda,
                                   const void* const b[], cudaDataType b_type, int ldb,
                                   const void* beta, void* const c[], cudaDataType c_type, int ldc,
                                   int count, cublasComputeType_t compute, cublasGemmAlgo_t algo) {
  return entry<kGemmBatchedEx, false>(handle, transa, transb, m, n, k, alpha, a, a_type, lda, b,
                                      b_type, ldb, beta, c, c_type, ldc, count, compute, algo);
}

cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, cublasOperation_t transa,
                                          cublasOperation_t transb, int m, int n, int k,
                                          const void* alpha, const void* a, cudaDataType a_type,
                                          int lda, long long a_stride, const void* b,
                                          cudaDataType b_type, int ldb, long long b_stride,
                                          const void* beta, void* c, cudaDataType c_type, int ldc,
                                          long long c_stride, int count,
                                          cublasComputeType_t compute, cublasGemmAlgo_t algo) {
  return entry<kGemmStridedBatchedEx, false>(handle, transa, transb, m, n, k, alpha, a, a_type, lda,
                                             a_stride, b, b_type, ldb, b_stride, beta, c, c_type,
                                             ldc, c_stride, count, compute, algo);
}
