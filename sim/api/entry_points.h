// Finding a function of the driver by its name and version.
#pragma once

#include <cstdint>

namespace warpsim::api {

struct EntryPoint {
  /// Numbered as in both APIs.
  enum class Result : uint8_t { Found, Unknown, VersionTooOld };

  void* address = nullptr;
  Result result = Result::Unknown;
};

/// The function that a program of that `version` of CUDA means by `name`. `flags` are as in both
/// APIs.
EntryPoint entry_point(const char* name, int version, uint64_t flags);

}  // namespace warpsim::api
