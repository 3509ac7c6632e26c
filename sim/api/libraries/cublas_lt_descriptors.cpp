// cuBLASLt's descriptors: making them, and their attributes.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <new>
#include <span>
#include <string>

#include "sim/api/libraries/cublas_lt.h"

namespace warpsim::api {
namespace {

/// It steers a GPU's choice among its kernels, and so is only kept.
struct Preference {
  uint32_t search_mode = CUBLASLT_SEARCH_BEST_FIT;
  uint64_t workspace_bytes = 0;
  uint32_t reduction_schemes = CUBLASLT_REDUCTION_SCHEME_MASK;
  uint32_t alignment_a = 256;
  uint32_t alignment_b = 256;
  uint32_t alignment_c = 256;
  uint32_t alignment_d = 256;
  float most_waves = 0;
  uint64_t implementations = UINT64_MAX;
};

struct Attribute {
  int number;
  size_t offset;
  size_t bytes;
};

#define ATTRIBUTE(number, Holder, field) \
  Attribute { number, offsetof(Holder, field), sizeof(Holder::field) }

constexpr std::array kLayoutAttributes = {
    ATTRIBUTE(CUBLASLT_MATRIX_LAYOUT_TYPE, MatrixLayout, type),
    ATTRIBUTE(CUBLASLT_MATRIX_LAYOUT_ORDER, MatrixLayout, order),
    ATTRIBUTE(CUBLASLT_MATRIX_LAYOUT_ROWS, MatrixLayout, rows),
    ATTRIBUTE(CUBLASLT_MATRIX_LAYOUT_COLS, MatrixLayout, columns),
    ATTRIBUTE(CUBLASLT_MATRIX_LAYOUT_LD, MatrixLayout, pitch),
    ATTRIBUTE(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, MatrixLayout, batch),
    ATTRIBUTE(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, MatrixLayout, stride)};

constexpr std::array kMatmulAttributes = {
    ATTRIBUTE(CUBLASLT_MATMUL_DESC_COMPUTE_TYPE, MatmulDescriptor, compute),
    ATTRIBUTE(CUBLASLT_MATMUL_DESC_SCALE_TYPE, MatmulDescriptor, scale_type),
    ATTRIBUTE(CUBLASLT_MATMUL_DESC_POINTER_MODE, MatmulDescriptor, pointer_mode),
    ATTRIBUTE(CUBLASLT_MATMUL_DESC_TRANSA, MatmulDescriptor, operation_a),
    ATTRIBUTE(CUBLASLT_MATMUL_DESC_TRANSB, MatmulDescriptor, operation_b),
    ATTRIBUTE(CUBLASLT_MATMUL_DESC_TRANSC, MatmulDescriptor, operation_c),
    ATTRIBUTE(CUBLASLT_MATMUL_DESC_EPILOGUE, MatmulDescriptor, epilogue),
    ATTRIBUTE(CUBLASLT_MATMUL_DESC_BIAS_POINTER, MatmulDescriptor, bias),
    ATTRIBUTE(CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE, MatmulDescriptor, bias_stride),
    ATTRIBUTE(CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, MatmulDescriptor, bias_type),
    ATTRIBUTE(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, MatmulDescriptor, auxiliary),
    ATTRIBUTE(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, MatmulDescriptor, auxiliary_pitch),
    ATTRIBUTE(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE, MatmulDescriptor, auxiliary_stride),
    ATTRIBUTE(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_DATA_TYPE, MatmulDescriptor, auxiliary_type),
    ATTRIBUTE(CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET, MatmulDescriptor, sm_count_target),
    ATTRIBUTE(CUBLASLT_MATMUL_DESC_FAST_ACCUM, MatmulDescriptor, adds_fast)};

constexpr std::array kPreferenceAttributes = {
    ATTRIBUTE(CUBLASLT_MATMUL_PREF_SEARCH_MODE, Preference, search_mode),
    ATTRIBUTE(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, Preference, workspace_bytes),
    ATTRIBUTE(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, Preference, reduction_schemes),
    ATTRIBUTE(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, Preference, alignment_a),
    ATTRIBUTE(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, Preference, alignment_b),
    ATTRIBUTE(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, Preference, alignment_c),
    ATTRIBUTE(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, Preference, alignment_d),
    ATTRIBUTE(CUBLASLT_MATMUL_PREF_MAX_WAVES_COUNT, Preference, most_waves),
    ATTRIBUTE(CUBLASLT_MATMUL_PREF_IMPL_MASK, Preference, implementations)};

const Attribute& attribute_numbered(std::span<const Attribute> all, int number) {
  for (const Attribute& attribute : all) {
    if (attribute.number == number) {
      return attribute;
    }
  }
  refuse_unsupported("attribute " + std::to_string(number) + " of this descriptor of cuBLASLt's");
}

cublasStatus_t set(void* descriptor, std::span<const Attribute> all, int number, const void* value,
                   size_t bytes, std::string_view function = __builtin_FUNCTION()) {
  const auto body = [&] {
    require(descriptor != nullptr && value != nullptr);
    const Attribute& attribute = attribute_numbered(all, number);
    require(bytes == attribute.bytes, Reason::InvalidValue, "its size is not the attribute's");
    std::memcpy(static_cast<std::byte*>(descriptor) + attribute.offset, value, bytes);
  };
  return cublas_call(body, function);
}

/// With a size of 0 it only tells the attribute's.
cublasStatus_t get(const void* descriptor, std::span<const Attribute> all, int number, void* value,
                   size_t bytes, size_t* written,
                   std::string_view function = __builtin_FUNCTION()) {
  const auto body = [&] {
    require(descriptor != nullptr);
    const Attribute& attribute = attribute_numbered(all, number);
    require(bytes == 0 ? written != nullptr : value != nullptr && bytes == attribute.bytes);
    std::copy_n(static_cast<const std::byte*>(descriptor) + attribute.offset, bytes,
                static_cast<std::byte*>(value));
    if (written != nullptr) {
      *written = attribute.bytes;
    }
  };
  return cublas_call(body, function);
}

template <class Opaque, class Holder>
cublasStatus_t initialize(Opaque* place, size_t bytes, const Holder& holder) {
  static_assert(sizeof(Holder) <= sizeof(Opaque));
  return cublas_call([&] {
    require(place != nullptr && bytes >= sizeof(Holder));
    new (place) Holder(holder);
  });
}

template <class Opaque, class Holder>
cublasStatus_t create(Opaque** descriptor, const Holder& holder) {
  return cublas_call([&] {
    Opaque*& created = place_for(descriptor);
    created = new Opaque;
    initialize(created, sizeof(Opaque), holder);
  });
}

template <class Opaque>
cublasStatus_t destroy(Opaque* descriptor) {
  delete descriptor;
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace

const MatrixLayout& own(cublasLtMatrixLayout_t layout) {
  return place_for(std::launder(reinterpret_cast<const MatrixLayout*>(layout)));
}

const MatmulDescriptor& own(cublasLtMatmulDesc_t descriptor) {
  return place_for(std::launder(reinterpret_cast<const MatmulDescriptor*>(descriptor)));
}

}  // namespace warpsim::api

using namespace warpsim::api;

cublasStatus_t cublasLtMatrixLayoutInit_internal(cublasLtMatrixLayout_t layout, size_t bytes,
                                                 cudaDataType type, uint64_t rows, uint64_t columns,
                                                 int64_t pitch) {
  return initialize(layout, bytes, MatrixLayout{type, CUBLASLT_ORDER_COL, rows, columns, pitch});
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t* layout, cudaDataType type,
                                          uint64_t rows, uint64_t columns, int64_t pitch) {
  return create(layout, MatrixLayout{type, CUBLASLT_ORDER_COL, rows, columns, pitch});
}

cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t layout) {
  return destroy(layout);
}

cublasStatus_t cublasLtMatrixLayoutSetAttribute(cublasLtMatrixLayout_t layout,
                                                cublasLtMatrixLayoutAttribute_t attribute,
                                                const void* value, size_t bytes) {
  return set(layout, kLayoutAttributes, attribute, value, bytes);
}

cublasStatus_t cublasLtMatrixLayoutGetAttribute(cublasLtMatrixLayout_t layout,
                                                cublasLtMatrixLayoutAttribute_t attribute,
                                                void* value, size_t bytes, size_t* written) {
  return get(layout, kLayoutAttributes, attribute, value, bytes, written);
}

cublasStatus_t cublasLtMatmulDescInit_internal(cublasLtMatmulDesc_t descriptor, size_t bytes,
                                               cublasComputeType_t compute, cudaDataType_t scale) {
  return initialize(descriptor, bytes, MatmulDescriptor{compute, scale});
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t* descriptor,
                                        cublasComputeType_t compute, cudaDataType_t scale) {
  return create(descriptor, MatmulDescriptor{compute, scale});
}

cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t descriptor) {
  return destroy(descriptor);
}

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t descriptor,
                                              cublasLtMatmulDescAttributes_t attribute,
                                              const void* value, size_t bytes) {
  return set(descriptor, kMatmulAttributes, attribute, value, bytes);
}

cublasStatus_t cublasLtMatmulDescGetAttribute(cublasLtMatmulDesc_t descriptor,
                                              cublasLtMatmulDescAttributes_t attribute, void* value,
                                              size_t bytes, size_t* written) {
  return get(descriptor, kMatmulAttributes, attribute, value, bytes, written);
}

cublasStatus_t cublasLtMatmulPreferenceInit_internal(cublasLtMatmulPreference_t preference,
                                                     size_t bytes) {
  return initialize(preference, bytes, Preference{});
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t* preference) {
  return create(preference, Preference{});
}

cublasStatus_t cublasLtMatmulPreferenceDestroy(cublasLtMatmulPreference_t preference) {
  return destroy(preference);
}

cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t preference,
                                                    cublasLtMatmulPreferenceAttributes_t attribute,
                                                    const void* value, size_t bytes) {
  return set(preference, kPreferenceAttributes, attribute, value, bytes);
}

cublasStatus_t cublasLtMatmulPreferenceGetAttribute(cublasLtMatmulPreference_t preference,
                                                    cublasLtMatmulPreferenceAttributes_t attribute,
                                                    void* value, size_t bytes, size_t* written) {
  return get(preference, kPreferenceAttributes, attribute, value, bytes, written);
}
