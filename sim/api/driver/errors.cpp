// The driver's error codes, with their names and texts.
#include <algorithm>
#include <array>

#include "sim/api/driver/call.h"
#include "sim/cuda/unseen_errors.h"

using namespace warpsim;
using namespace warpsim::api;

namespace {

struct ErrorName {
  int code;
  const char* name;
};

constexpr auto kErrorNames = std::to_array<ErrorName>({
#include "sim/api/driver_error_names.inc"
});

/// Null for a code that the driver lacks.
const char* error_name(int code) {
  const auto* found = std::ranges::find(kErrorNames, code, &ErrorName::code);
  return found == kErrorNames.end() ? nullptr : found->name;
}

CUresult give_text(CUresult error, const char** room, const char* text) {
  cuda::note_seen(error);
  const bool is_known = error_name(error) != nullptr;
  give(room, is_known ? text : nullptr);
  return is_known && room != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

}  // namespace

// The runtime's own codes only say more exactly which value is invalid.
CUresult api::driver_code(cudaError_t error) {
  if (error == cudaErrorInvalidDeviceFunction) {
    return CUDA_ERROR_INVALID_HANDLE;
  }
  return error_name(error) != nullptr ? static_cast<CUresult>(error) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorName(CUresult error, const char** name) {
  return give_text(error, name, error_name(error));
}

CUresult cuGetErrorString(CUresult error, const char** text) {
  const cuda::StatusText runtimes = cuda::text_of(error);
  const bool has_text = std::string_view(runtimes.name).starts_with("cuda");
  return give_text(error, text, has_text ? runtimes.description : error_name(error));
}
