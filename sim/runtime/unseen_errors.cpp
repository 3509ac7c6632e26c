#include "sim/runtime/unseen_errors.h"

#include <fmt/core.h>

#include <array>
#include <atomic>
#include <string_view>

namespace warpsim::runtime {
namespace {

struct Unseen {
  /// How often it was returned since it was last seen.
  std::atomic<uint32_t> count;
  /// The first that did.
  std::atomic<const char*> function = "";
};

std::array<Unseen, cudaErrorUnknown + 1> unseen;

/// Programs provoke these to learn that something is so already, or how much memory they can get.
bool is_harmless(cudaError_t error) {
  return error == cudaErrorPeerAccessAlreadyEnabled ||
         error == cudaErrorHostMemoryAlreadyRegistered || error == cudaErrorMemoryAllocation;
}

std::string_view subject_of(std::string_view function) {
  return function.starts_with("cuda") ? function : "A CUDA call";
}

}  // namespace

void note_returned(cudaError_t error, const char* function) {
  if (error < unseen.size() && !is_harmless(error) && unseen[error].count++ == 0) {
    unseen[error].function = function;
  }
}

void note_seen(cudaError_t error) {
  if (error < unseen.size()) {
    unseen[error].count = 0;
  }
}

void note_withheld(cudaError_t error) {
  if (error < unseen.size()) {
    // Another thread may see the error meanwhile.
    uint32_t count = unseen[error].count;
    while (count != 0 && !unseen[error].count.compare_exchange_weak(count, count - 1)) {
    }
  }
}

std::vector<Diagnostic> unseen_errors() {
  std::vector<Diagnostic> findings;
  for (size_t code = 1; code < unseen.size(); ++code) {
    if (const uint32_t count = unseen[code].count; count != 0) {
      const auto error = static_cast<cudaError_t>(code);
      findings.push_back(
          {.kind = DiagnosticKind::IgnoredError,
           .cause = fmt::format(
               "{} failed with {} ({}), and the program neither fetched nor printed that error.",
               subject_of(unseen[code].function.load()), cudaGetErrorName(error),
               cudaGetErrorString(error)),
           .remedy = "Check what each call returns. Where a failure is expected, call "
                     "cudaGetLastError() after it, or the next launch will seem to have failed.",
           .count = count});
    }
  }
  return findings;
}

}  // namespace warpsim::runtime
