// Through which of CUDA's two APIs this thread has come. The rules here are those of both, and are
// worded with the runtime's names.
#pragma once

#include <string>
#include <string_view>

namespace warpsim::cuda {

/// While it lives, the thread is in that function of the driver API, unless it was in one before.
class DriverCall {
 public:
  explicit DriverCall(const char* function);
  DriverCall(const DriverCall&) = delete;
  DriverCall& operator=(const DriverCall&) = delete;
  ~DriverCall();

 private:
  const char* outer_;
};

bool is_driver_call();

/// In a call of the driver, a `name` of one of the runtime's gives way to that call's own.
std::string_view call_name(std::string_view name);
/// In a call of the driver, the runtime's everyday functions in `text` give way to its own.
std::string in_callers_words(std::string text);

}  // namespace warpsim::cuda
