#include "cuda/measure/checked.h"

namespace warpsim::cuda {
namespace {

std::string answer(const char* function, const char* name, int code) {
  return std::string(function) + " answered " + (name != nullptr ? name : std::to_string(code));
}

}  // namespace

void check(CUptiResult result, const char* function) {
  if (result != CUPTI_SUCCESS) {
    const char* name = nullptr;
    cuptiGetResultString(result, &name);
    throw CallFailure(answer(function, name, result), result);
  }
}

void check(CUresult result, const char* function) {
  if (result != CUDA_SUCCESS) {
    const char* name = nullptr;
    cuGetErrorName(result, &name);
    throw CallFailure(answer(function, name, result));
  }
}

}  // namespace warpsim::cuda
