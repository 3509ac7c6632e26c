// A call into CUPTI or the driver whose failure matters goes through CHECKED, so that the failure
// becomes a message and never a zero.
#pragma once

#include <cuda.h>
#include <cupti_result.h>

#include <stdexcept>
#include <string>

namespace warpsim::cuda {

/// what() names the function and its answer, without a full stop.
class CallFailure : public std::runtime_error {
 public:
  explicit CallFailure(const std::string& text, CUptiResult result = CUPTI_ERROR_UNKNOWN)
      : std::runtime_error(text), result_(result) {}

  CUptiResult result() const { return result_; }

 private:
  CUptiResult result_;
};

void check(CUptiResult result, const char* function);
void check(CUresult result, const char* function);

}  // namespace warpsim::cuda

#define CHECKED(function, ...) ::warpsim::cuda::check(function(__VA_ARGS__), #function)
