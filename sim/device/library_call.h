// A call of a library such as cuBLAS, as a command. The host computes its results, so it has no
// warps and no counters.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "shared/support/diagnostic.h"

namespace warpsim::device {

/// Which units of a GPU would do the arithmetic.
enum class Pipe : uint8_t { Fp32, Fp64, TensorHalf, TensorTf32, TensorByte };

/// `Span` only holds the range to its allocation, ahead of accesses to its parts.
enum class Use : uint8_t { Span, Read, Write, Update };

/// Rows of device memory, each `pitch` bytes after the last.
struct LibraryRange {
  /// The parameter's, for findings.
  std::string_view name;
  Use use = Use::Read;
  uint64_t address = 0;
  uint64_t row_bytes = 0;
  uint64_t rows = 1;
  uint64_t pitch = 0;
};

/// The only way in which a running call reaches device memory.
class LibraryMemory {
 public:
  /// Where the host has the range's first byte; null for an empty range. One that is not all in an
  /// allocation is a finding, and ends the call with an exception.
  virtual std::byte* access(const LibraryRange& range) = 0;

 protected:
  ~LibraryMemory() = default;
};

struct LibraryCall {
  std::string name;
  double flops = 0;
  Pipe pipe = Pipe::Fp32;
  std::function<void(LibraryMemory&)> compute;
  /// The host's call.
  SourceLocation call;
};

}  // namespace warpsim::device
