// How a call ends. The runtime API and the driver API number their errors alike, and so does this.
#pragma once

#include <cstdint>

#include "sim/device/command.h"

namespace warpsim::cuda {

/// As CUDART_VERSION spells it.
int toolkit_version();

enum class Status : uint16_t {
  Success = 0,
  InvalidValue = 1,
  OutOfMemory = 2,
  NotInitialized = 3,
  InvalidConfiguration = 9,
  InvalidSymbol = 13,
  InvalidChannelDescriptor = 20,
  InvalidFilterSetting = 26,
  InvalidNormSetting = 27,
  InvalidDeviceFunction = 98,
  InvalidDevice = 101,
  InvalidImage = 200,
  InvalidContext = 201,
  NoKernelImage = 209,
  UnsupportedLimit = 215,
  PeerAccessUnsupported = 217,
  InvalidPtx = 218,
  InvalidSource = 300,
  FileNotFound = 301,
  OperatingSystem = 304,
  InvalidHandle = 400,
  IllegalState = 401,
  LossyQuery = 402,
  NotFound = 500,
  NotReady = 600,
  IllegalAddress = 700,
  LaunchOutOfResources = 701,
  LaunchTimeout = 702,
  PeerAccessAlreadyEnabled = 704,
  PeerAccessNotEnabled = 705,
  ContextIsDestroyed = 709,
  Assert = 710,
  HostMemoryAlreadyRegistered = 712,
  HostMemoryNotRegistered = 713,
  IllegalInstruction = 715,
  MisalignedAddress = 716,
  LaunchFailure = 719,
  CooperativeLaunchTooLarge = 720,
  NotPermitted = 800,
  NotSupported = 801,
  CaptureUnsupported = 900,
  CaptureInvalidated = 901,
  CaptureMerge = 902,
  CaptureUnmatched = 903,
  CaptureUnjoined = 904,
  CaptureIsolation = 905,
  CaptureImplicit = 906,
  CapturedEvent = 907,
  CaptureWrongThread = 908,
  GraphUpdateFailure = 910,
  InvalidClusterSize = 912,
  Unknown = 999,
};

/// Thrown to end a call with an error. An Error ends it too, and is also recorded.
struct Refusal {
  Status status;
  /// Whether a finding tells of it already.
  bool explained = false;
};

inline void require(bool holds, Status status = Status::InvalidValue) {
  if (!holds) {
    throw Refusal{status};
  }
}

inline void require_flags(uint64_t flags, uint64_t known) { require((flags & ~known) == 0); }

Status status_of(device::StickyError fault);
/// Translates the exception that is being handled in the call `function`, and records it.
Status status_of_exception(const char* function) noexcept;

/// As the runtime API has them.
struct StatusText {
  int code;
  const char* name;
  const char* description;
};
StatusText text_of(int code);

}  // namespace warpsim::cuda
