#include "sim/runtime/unseen_errors.h"

#include <array>
#include <atomic>
#include <string>

namespace warpsim::runtime {
namespace {

/// How often each was returned since it was last seen.
std::array<std::atomic<uint32_t>, cudaErrorUnknown + 1> unseen;

/// Programs provoke these to learn that something is so already.
bool is_harmless(cudaError_t error) {
  return error == cudaErrorPeerAccessAlreadyEnabled ||
         error == cudaErrorHostMemoryAlreadyRegistered;
}

}  // namespace

void note_returned(cudaError_t error) {
  if (error < unseen.size() && !is_harmless(error)) {
    ++unseen[error];
  }
}

void note_seen(cudaError_t error) {
  if (error < unseen.size()) {
    unseen[error] = 0;
  }
}

std::vector<Diagnostic> unseen_errors() {
  std::vector<Diagnostic> findings;
  for (size_t code = 1; code < unseen.size(); ++code) {
    if (const uint32_t count = unseen[code]; count != 0) {
      const auto error = static_cast<cudaError_t>(code);
      findings.push_back(
          {.kind = DiagnosticKind::IgnoredError,
           .cause = std::string("A CUDA call failed with ") + cudaGetErrorName(error) + " (" +
                    cudaGetErrorString(error) + "), and the program never looked at that error.",
           .remedy = "Check what each call returns, and call cudaGetLastError() after each launch.",
           .count = count});
    }
  }
  return findings;
}

}  // namespace warpsim::runtime
