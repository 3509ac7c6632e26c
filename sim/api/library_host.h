// What the runtime's library does for warpsim's cuBLAS and its like, which are libraries of their
// own, and for code that computes a call's results by itself.
#pragma once

#include <cstddef>
#include <cstdint>

#include "sim/device/library_call.h"

struct CUstream_st;

namespace warpsim::api {

/// Its members return a cudaError_t, and throw nothing.
class LibraryHost {
 public:
  /// Makes the calling thread's context, as creating a handle does on a GPU.
  virtual int start() = 0;
  /// A call that `waits` returns with its results, and cannot be captured.
  virtual int submit(CUstream_st* stream, device::LibraryCall call, bool waits) = 0;
  /// Waits for the GPU as cudaFree does, in the name of `function`.
  virtual void wait(const char* function) = 0;
  virtual bool is_device_memory(uint64_t address) = 0;
  /// Records it, at the line of the program's call.
  virtual void report(Diagnostic diagnostic) = 0;

 protected:
  ~LibraryHost() = default;
};

/// The runtime's library exports a function of this name that gives it.
inline constexpr const char* kLibraryHostSymbol = "warpsimLibraryHost";

struct WarpsimRange {
  uint64_t address;
  uint64_t bytes;
  /// A device::Use.
  uint64_t use;
  /// Set by the call: where this process has those bytes.
  void* host;
};

}  // namespace warpsim::api

#pragma GCC visibility push(default)
extern "C" {

warpsim::api::LibraryHost* warpsimLibraryHost();

/// Queues a library call that touches the ranges, and returns a cudaError_t when the stream has
/// come to it. The caller then computes the results in place, before it queues more. To the
/// program's clock and to `check`, the host has not waited. `pipe` is a device::Pipe.
int warpsimLibraryCall(const char* name, CUstream_st* stream, double flops, int pipe,
                       warpsim::api::WarpsimRange* ranges, size_t count);
}
#pragma GCC visibility pop
