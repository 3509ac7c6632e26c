// The last error, and the texts of all.
#include <algorithm>
#include <array>
#include <utility>

#include "sim/runtime/call.h"
#include "sim/runtime/unseen_errors.h"

using namespace warpsim::runtime;

namespace {

struct ErrorText {
  int code;
  const char* name;
  const char* description;
};

constexpr auto kErrorTexts = std::to_array<ErrorText>({
#include "sim/runtime/error_texts.inc"
});

ErrorText text_of(cudaError_t error) {
  note_seen(error);
  constexpr const char* kUnknown = "unrecognized error code";
  const auto* found = std::find_if(kErrorTexts.begin(), kErrorTexts.end(),
                                   [&](const ErrorText& text) { return text.code == error; });
  return found == kErrorTexts.end() ? ErrorText{error, kUnknown, kUnknown} : *found;
}

}  // namespace

cudaError_t cudaGetLastError() {
  note_seen(last_error());
  return std::exchange(last_error(), cudaSuccess);
}
cudaError_t cudaPeekAtLastError() {
  note_seen(last_error());
  return last_error();
}
const char* cudaGetErrorName(cudaError_t error) { return text_of(error).name; }
const char* cudaGetErrorString(cudaError_t error) { return text_of(error).description; }
