// cuBLAS's handles, their settings, and its copies of vectors and matrices.
#include "sim/api/libraries/cublas.h"

#include <optional>

using namespace warpsim::api;

namespace {

template <class Body>
cublasStatus_t with(cublasHandle_t handle, const Body& body,
                    std::string_view function = __builtin_FUNCTION()) {
  return cublas_call([&] { body(place_for(handle, Reason::NoHandle)); }, function);
}

template <class Setting>
cublasStatus_t give(cublasHandle_t handle, Setting cublasContext::*setting, Setting* value) {
  return with(handle, [&](const cublasContext& context) { place_for(value) = context.*setting; });
}

template <class Setting>
cublasStatus_t set(cublasHandle_t handle, Setting cublasContext::*setting, Setting value,
                   bool is_valid) {
  return with(handle, [&](cublasContext& context) {
    require(is_valid);
    context.*setting = value;
  });
}

struct End {
  const void* elements;
  int64_t pitch;
};

/// Without a stream the host waits. A vector is a matrix of one row.
cublasStatus_t copy(int64_t rows, int64_t columns, int64_t element_bytes, End from, End to,
                    std::optional<cudaStream_t> stream = std::nullopt) {
  if (rows < 0 || columns < 0 || element_bytes <= 0 || from.pitch <= 0 || to.pitch <= 0) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  const bool is_dense = from.pitch == rows && to.pitch == rows;
  if (is_dense) {
    from.pitch = to.pitch = rows *= columns;
    columns = 1;
  }
  const auto copy_by = [&](auto* function, auto... more) {
    return function(const_cast<void*>(to.elements), to.pitch * element_bytes, from.elements,
                    from.pitch * element_bytes, rows * element_bytes, columns, cudaMemcpyDefault,
                    more...);
  };
  const cudaError_t error =
      stream ? copy_by(reinterpret_cast<decltype(&cudaMemcpy2DAsync)>(
                           runtime_function("cudaMemcpy2DAsync")),
                       *stream)
             : copy_by(reinterpret_cast<decltype(&cudaMemcpy2D)>(runtime_function("cudaMemcpy2D")));
  return error == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_MAPPING_ERROR;
}

template <class Int, class... Stream>
cublasStatus_t copy_vector(Int count, Int element_bytes, const void* from, Int from_step, void* to,
                           Int to_step, Stream... stream) {
  return copy(1, count, element_bytes, {from, from_step}, {to, to_step}, stream...);
}

template <class Int, class... Stream>
cublasStatus_t copy_matrix(Int rows, Int columns, Int element_bytes, const void* from,
                           Int from_pitch, void* to, Int to_pitch, Stream... stream) {
  return copy(rows, columns, element_bytes, {from, from_pitch}, {to, to_pitch}, stream...);
}

}  // namespace

#define COPY(name, function)             \
  EXPORT_INSTANCE(name, name, function); \
  EXPORT_INSTANCE(name##_64, name##_64, function)

COPY(cublasSetVector, copy_vector);
COPY(cublasGetVector, copy_vector);
COPY(cublasSetVectorAsync, copy_vector);
COPY(cublasGetVectorAsync, copy_vector);
COPY(cublasSetMatrix, copy_matrix);
COPY(cublasGetMatrix, copy_matrix);
COPY(cublasSetMatrixAsync, copy_matrix);
COPY(cublasGetMatrixAsync, copy_matrix);

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
  return cublas_call([&] {
    start_device();
    cublasHandle_t& created = place_for(handle);
    created = new cublasContext;
  });
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
  return with(handle, [](const cublasContext& context) {
    wait_for_device("cublasDestroy");
    delete &context;
  });
}

cublasStatus_t cublasGetVersion_v2(cublasHandle_t /*handle*/, int* version) {
  return cublas_call([&] { place_for(version) = CUBLAS_VERSION; });
}

cublasStatus_t cublasGetProperty(libraryPropertyType type, int* value) {
  return give_cublas_property(type, value);
}

size_t cublasGetCudartVersion() { return CUDART_VERSION; }
const char* cublasGetStatusName(cublasStatus_t status) { return text_of(status).name; }
const char* cublasGetStatusString(cublasStatus_t status) { return text_of(status).description; }

/// No call uses it.
cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void* /*workspace*/, size_t /*bytes*/) {
  return with(handle, [](cublasContext& /*context*/) {});
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
  return set(handle, &cublasContext::stream, stream, true);
}

cublasStatus_t cublasGetStream_v2(cublasHandle_t handle, cudaStream_t* stream) {
  return give(handle, &cublasContext::stream, stream);
}

cublasStatus_t cublasSetPointerMode_v2(cublasHandle_t handle, cublasPointerMode_t mode) {
  return set(handle, &cublasContext::pointer_mode, mode, static_cast<unsigned>(mode) <= 1);
}

cublasStatus_t cublasGetPointerMode_v2(cublasHandle_t handle, cublasPointerMode_t* mode) {
  return give(handle, &cublasContext::pointer_mode, mode);
}

cublasStatus_t cublasSetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t mode) {
  return set(handle, &cublasContext::atomics, mode, static_cast<unsigned>(mode) <= 1);
}

cublasStatus_t cublasGetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t* mode) {
  return give(handle, &cublasContext::atomics, mode);
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  return set(handle, &cublasContext::math, mode, true);
}

cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t* mode) {
  return give(handle, &cublasContext::math, mode);
}

cublasStatus_t cublasSetSmCountTarget(cublasHandle_t handle, int count) {
  return set(handle, &cublasContext::sm_count_target, count, count >= 0);
}

cublasStatus_t cublasGetSmCountTarget(cublasHandle_t handle, int* count) {
  return give(handle, &cublasContext::sm_count_target, count);
}
