// How a call of the runtime checks its arguments.
#pragma once

#include "sim/runtime/declarations.h"

namespace warpsim::runtime {

/// Thrown to end a call with one of CUDA's errors. An Error ends it too, and is also recorded.
struct Refusal {
  cudaError_t error;
  /// Whether a diagnostic tells of it already.
  bool explained = false;
};

inline void require(bool holds, cudaError_t error = cudaErrorInvalidValue) {
  if (!holds) {
    throw Refusal{error};
  }
}

/// Where a call is to put its result.
template <class T>
T& out(T* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

inline void require_flags(unsigned flags, unsigned known) { require((flags & ~known) == 0); }
/// For a result that the program need not ask for.
template <class T, class Value>
void give(T* pointer, const Value& value) {
  if (pointer != nullptr) {
    *pointer = value;
  }
}

}  // namespace warpsim::runtime
