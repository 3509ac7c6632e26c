// How a library's call ends that does nothing.
#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "shared/support/diagnostic.h"

namespace warpsim::libraries {

/// What a GPU refuses too. Each library has its own number for a reason.
enum class Reason : uint8_t {
  NoHandle,
  InvalidValue,
  InvalidSize,
  InvalidType,
  NotSupported,
  CannotStart,
  CannotRun,
};

struct Refusal {
  Reason reason = Reason::InvalidValue;
  /// Ends the sentence "It returned an error: ". Empty if the status says it all.
  std::string why;
  /// The parameter of a BLAS routine that is illegal, from 1.
  int parameter = 0;
};

inline void require(bool holds, Reason reason = Reason::InvalidValue, const char* why = "") {
  if (!holds) {
    throw Refusal{reason, why};
  }
}

/// For what a GPU does, and warpsim has not built.
[[noreturn]] inline void refuse_unsupported(const std::string& what) {
  throw Error(DiagnosticKind::Unsupported, "warpsim does not support " + what + ".",
              "Do without it, or run this program on a real GPU.");
}

}  // namespace warpsim::libraries
