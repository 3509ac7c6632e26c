// cuBLASLt's product: from its descriptors to a Product.
#include "sim/api/libraries/cublas_lt.h"

#include <bit>
#include <utility>

#include "sim/libraries/product.h"

struct cublasLtContext {};  // NOLINT(readability-identifier-naming)

namespace warpsim::api {
namespace {

using namespace libraries;

constexpr int64_t kBitsPerByte = 8;

struct Shape {
  int64_t rows;
  int64_t columns;

  bool operator==(const Shape&) const = default;
};

Shape shape_of(const Operand& matrix) {
  return matrix.operation == Operation::None ? Shape{matrix.rows, matrix.columns}
                                             : Shape{matrix.columns, matrix.rows};
}

/// A matrix in rows is the transpose of one in columns.
Operand matrix_of(std::string_view name, cublasLtMatrixLayout_t handle, int32_t operation) {
  const MatrixLayout& layout = own(handle);
  require(operation >= CUBLAS_OP_N && operation <= CUBLAS_OP_C);
  Operand matrix{.name = name,
                 .type = type_numbered(layout.type),
                 .rows = static_cast<int64_t>(layout.rows),
                 .columns = static_cast<int64_t>(layout.columns),
                 .pitch = layout.pitch,
                 .operation = static_cast<Operation>(operation),
                 .members = layout.batch,
                 .stride = layout.stride};
  if (layout.order == CUBLASLT_ORDER_ROW &&
      !(operation == CUBLAS_OP_C && is_complex(matrix.type))) {
    std::swap(matrix.rows, matrix.columns);
    matrix.operation = operation == CUBLAS_OP_N ? Operation::Transpose : Operation::None;
  } else if (layout.order != CUBLASLT_ORDER_COL) {
    refuse_unsupported("tiled orders in cuBLASLt, or the adjoint of a matrix in rows");
  }
  require(matrix.rows >= 0 && matrix.columns >= 0 && matrix.members > 0);
  require(matrix.pitch >= matrix.rows, Reason::InvalidValue, "a leading dimension is too short");
  return matrix;
}

Epilogue epilogue_of(const MatmulDescriptor& descriptor, const Operand& d) {
  const auto type_or_own = [&](int32_t type) {
    return type == MatmulDescriptor::kUnset ? d.type : type_numbered(type);
  };
  const Shape shape = shape_of(d);
  Epilogue epilogue{descriptor.epilogue & ~CUBLASLT_EPILOGUE_DEFAULT};
  require(epilogue.has(Epilogue::kAuxiliary) ||
              !epilogue.has(Epilogue::kReluGradient | Epilogue::kGeluGradient),
          Reason::InvalidValue, "its epilogue is no cublasLtEpilogue_t");
  require(std::popcount(epilogue.steps & Epilogue::kAnyBias) <= 1 &&
              epilogue.steps < 2 * Epilogue::kSumsOfB,
          Reason::InvalidValue, "its epilogue is no cublasLtEpilogue_t");
  require(epilogue.steps == 0 || (!is_complex(d.type) && d.operation == Operation::None),
          Reason::NotSupported, "an epilogue needs a real D in columns");
  epilogue.bias = {.name = "the bias",
                   .type = type_or_own(descriptor.bias_type),
                   .address = descriptor.bias,
                   .columns = epilogue.has(Epilogue::kSumsOfB) ? shape.columns : shape.rows,
                   .members = d.members,
                   .stride = descriptor.bias_stride};
  const bool has_bits = epilogue.has(Epilogue::kRelu | Epilogue::kReluGradient);
  const int64_t per_element = has_bits ? kBitsPerByte : 1;
  epilogue.auxiliary = {.name = "the auxiliary matrix",
                        .type = has_bits ? Type::U8 : type_or_own(descriptor.auxiliary_type),
                        .address = descriptor.auxiliary,
                        .rows = (shape.rows + per_element - 1) / per_element,
                        .columns = shape.columns,
                        .pitch = descriptor.auxiliary_pitch / per_element,
                        .members = d.members,
                        .stride = descriptor.auxiliary_stride / per_element};
  require(!epilogue.has(Epilogue::kAuxiliary) || descriptor.auxiliary_pitch >= shape.rows,
          Reason::InvalidValue, "the auxiliary matrix's leading dimension is too short");
  return epilogue;
}

struct Layouts {
  cublasLtMatrixLayout_t a;
  cublasLtMatrixLayout_t b;
  cublasLtMatrixLayout_t c;
  cublasLtMatrixLayout_t d;
};

/// It lacks the addresses that only the call itself has.
Product product_of(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation, Layouts layouts) {
  require(handle != nullptr, Reason::NoHandle);
  const MatmulDescriptor& descriptor = own(operation);
  if (descriptor.pointer_mode > CUBLASLT_POINTER_MODE_DEVICE) {
    refuse_unsupported("a vector as alpha in cuBLASLt");
  }
  Product product{.a = matrix_of("A", layouts.a, descriptor.operation_a),
                  .b = matrix_of("B", layouts.b, descriptor.operation_b),
                  .c = matrix_of("C", layouts.c, descriptor.operation_c),
                  .d = matrix_of("D", layouts.d, CUBLAS_OP_N),
                  .compute = compute_numbered(descriptor.compute)};
  const Shape a = shape_of(product.a);
  const Shape b = shape_of(product.b);
  require(a.columns == b.rows && shape_of(product.c) == Shape{a.rows, b.columns} &&
              shape_of(product.d) == shape_of(product.c),
          Reason::InvalidValue, "the shapes of its matrices do not agree");
  for (const Operand* matrix : {&product.a, &product.b, &product.c}) {
    require(matrix->members == product.d.members, Reason::InvalidValue,
            "its matrices have different batch counts");
  }
  const Type scale = type_numbered(descriptor.scale_type);
  if (product.d.type == Type::I8) {
    refuse_unsupported("a result in bytes in cuBLASLt");
  }
  require(product.a.type == product.b.type && product.c.type == product.d.type &&
              scale == scale_type_of(product.compute, product.d.type),
          Reason::InvalidValue,
          "the types of A and B, of C and D, or of the scale and the computation do not agree");
  require_product_of(product.compute, product.a.type, product.b.type, product.c.type);
  product.epilogue = epilogue_of(descriptor, product.d);
  const bool on_host = descriptor.pointer_mode == CUBLASLT_POINTER_MODE_HOST;
  product.alpha = {.name = "alpha", .type = scale, .on_host = on_host};
  product.beta = {.name = "beta", .type = scale, .on_host = on_host};
  return product;
}

void place(Operand& operand, const void* pointer) {
  operand.address = reinterpret_cast<uint64_t>(pointer);
  if (operand.on_host) {
    require(pointer != nullptr, Reason::InvalidValue, "alpha or beta is a null pointer");
    operand.keep();
  }
}

/// There is one algorithm, which needs no workspace.
constexpr cublasLtMatmulHeuristicResult_t kOnlyAlgorithm{.wavesCount = 1};

}  // namespace
}  // namespace warpsim::api

using namespace warpsim::api;

cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle) {
  return cublas_call([&] {
    start_device();
    cublasLtHandle_t& created = place_for(handle);
    created = new cublasLtContext;
  });
}

cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) {
  return cublas_call([&] { delete &place_for(handle, Reason::NoHandle); });
}

const char* cublasLtGetStatusName(cublasStatus_t status) { return text_of(status).name; }
const char* cublasLtGetStatusString(cublasStatus_t status) { return text_of(status).description; }
size_t cublasLtGetVersion() { return CUBLAS_VERSION; }
size_t cublasLtGetCudartVersion() { return CUDART_VERSION; }

cublasStatus_t cublasLtGetProperty(libraryPropertyType type, int* value) {
  return give_cublas_property(type, value);
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle,
                                              cublasLtMatmulDesc_t operation,
                                              cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                              cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                                              cublasLtMatmulPreference_t preference, int wanted,
                                              cublasLtMatmulHeuristicResult_t results[],
                                              int* count) {
  return cublas_call([&] {
    place_for(count) = 0;
    require(preference != nullptr && wanted > 0);
    product_of(handle, operation, {a, b, c, d});
    place_for(results) = kOnlyAlgorithm;
    *count = 1;
  });
}

cublasStatus_t cublasLtMatmulAlgoCheck(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                                       cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                       cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                                       const cublasLtMatmulAlgo_t* algorithm,
                                       cublasLtMatmulHeuristicResult_t* result) {
  return cublas_call([&] {
    require(algorithm != nullptr);
    product_of(handle, operation, {a, b, c, d});
    place_for(result) = kOnlyAlgorithm;
  });
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                              const void* alpha, const void* a, cublasLtMatrixLayout_t a_layout,
                              const void* b, cublasLtMatrixLayout_t b_layout, const void* beta,
                              const void* c, cublasLtMatrixLayout_t c_layout, void* d,
                              cublasLtMatrixLayout_t d_layout,
                              const cublasLtMatmulAlgo_t* /*algorithm*/, void* /*workspace*/,
                              size_t /*workspace_bytes*/, cudaStream_t stream) {
  return cublas_call([&] {
    Product product = product_of(handle, operation, {a_layout, b_layout, c_layout, d_layout});
    require(product.epilogue.bias.address == 0 || product.epilogue.has(Epilogue::kAnyBias),
            Reason::InvalidValue, "it has a bias, but no epilogue that uses one");
    place(product.alpha, alpha);
    place(product.beta, beta);
    place(product.a, a);
    place(product.b, b);
    place(product.c, c);
    place(product.d, d);
    if (product.d.rows > 0 && product.d.columns > 0) {
      submit(stream, call_of("cublasLtMatmul", std::move(product)));
    }
  });
}
