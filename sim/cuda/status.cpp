#include "sim/cuda/status.h"

#include <algorithm>
#include <array>
#include <new>
#include <string>

#include "sim/cuda/caller.h"
#include "sim/cuda/process.h"
#include "sim/cuda/unseen_errors.h"

namespace warpsim::cuda {
namespace {

constexpr auto kTexts = std::to_array<StatusText>({
#include "sim/cuda/error_texts.inc"
});

Status status_of(DiagnosticKind kind) {
  switch (kind) {
    case DiagnosticKind::NoPtx:
      return Status::NoKernelImage;
    case DiagnosticKind::BadInput:
      return Status::InvalidPtx;
    case DiagnosticKind::Unsupported:
      return Status::NotSupported;
    case DiagnosticKind::Usage:
      return Status::NotInitialized;
    default:
      return Status::Unknown;
  }
}

}  // namespace

int toolkit_version() {
  return
#include "sim/cuda/toolkit_version.inc"
      ;
}

Status status_of(device::StickyError fault) {
  switch (fault.value_or(exec::Ending::Completed)) {
    case exec::Ending::Completed:
      return Status::Success;
    case exec::Ending::IllegalAddress:
    case exec::Ending::StackOverflow:
      return Status::IllegalAddress;
    case exec::Ending::MisalignedAddress:
      return Status::MisalignedAddress;
    case exec::Ending::IllegalInstruction:
      return Status::IllegalInstruction;
    case exec::Ending::Assert:
      return Status::Assert;
    case exec::Ending::Deadlock:
      return Status::LaunchTimeout;
    case exec::Ending::Unsupported:
      return Status::NotSupported;
    case exec::Ending::Trap:
    case exec::Ending::Cancelled:
      break;
  }
  return Status::LaunchFailure;
}

Status status_of_exception(const char* function) noexcept {
  try {
    throw;
  } catch (const Refusal& refusal) {
    // The driver has no last error that could mislead a later call, and no sign of a look at one.
    if (!refusal.explained && !is_driver_call()) {
      note_returned(refusal.status, function);
    }
    return refusal.status;
  } catch (const Error& error) {
    report(error.diagnostic());
    return status_of(error.diagnostic().kind);
  } catch (const std::bad_alloc&) {
    return Status::OutOfMemory;
  } catch (const std::exception& error) {
    report({.kind = DiagnosticKind::System,
            .cause = std::string("A call of CUDA failed: ") + error.what() + "."});
    return Status::Unknown;
  }
}

StatusText text_of(int code) {
  constexpr const char* kUnknown = "unrecognized error code";
  const auto* found = std::ranges::find(kTexts, code, &StatusText::code);
  return found == kTexts.end() ? StatusText{code, kUnknown, kUnknown} : *found;
}

}  // namespace warpsim::cuda
