// The names by which the command line, the loader's auditor and the backends find each other.
// The auditor has no C++ library, so this header includes nothing.
#pragma once

namespace warpsim::run_folder {

/// Environment variables: the run's folder, and the library that stands in for NVIDIA's runtime.
inline constexpr const char* kFolderVariable = "WARPSIM_RUN";
inline constexpr const char* kRuntimeVariable = "WARPSIM_RUNTIME";

inline constexpr const char* kSettingsFile = "settings.json";
/// Counts the launches of all processes, for --launch-skip and --launch-count.
inline constexpr const char* kLaunchCounterFile = "launch-counter";
/// The libraries that the auditor kept from loading. Each entry is three zero-ended strings: the
/// library, the file that asked for it, and the program.
inline constexpr const char* kRefusalsFile = "refusals";
/// Exists while the command line has a progress line on the screen.
inline constexpr const char* kProgressShownFile = "progress-shown";

/// Each process has files of its own, with these endings.
inline constexpr const char* kRecordsSuffix = ".records";
inline constexpr const char* kProgressSuffix = ".progress";
/// The bytes of a buffer are kept under its digest, with this ending.
inline constexpr const char* kBufferSuffix = ".buffer";

}  // namespace warpsim::run_folder
