// How the auditor hands a program's calls of NVRTC and nvJitLink to warpsim's library for them. The
// auditor has no C++ library, so this header includes nothing of that.
#pragma once

#include <cstdint>

namespace warpsim::capture {

inline constexpr const char* kLibrary = "libwarpsim_compilers.so";
inline constexpr const char* kHookSymbol = "warpsim_compiler_call";

/// A symbol may have "__" before one of these, and a version such as "_13_0" after.
inline constexpr const char* kFunctions[] = {
    "nvrtcCreateProgram",     "nvrtcCompileProgram", "nvrtcDestroyProgram",
    "nvrtcGetPTXSize",        "nvrtcGetPTX",         "nvrtcGetCUBINSize",
    "nvrtcGetCUBIN",          "nvJitLinkCreate",     "nvJitLinkAddData",
    "nvJitLinkAddFile",       "nvJitLinkDestroy",    "nvJitLinkGetLinkedCubinSize",
    "nvJitLinkGetLinkedCubin"};

/// All those take at most so many integers or pointers, and give a status that is 0 for success.
inline constexpr int kMostArguments = 6;
using Function = int (*)(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t);

/// One function of one copy of such a library.
struct Binding {
  /// One of kFunctions, and the symbol that has it.
  const char* function;
  char symbol[64];
  Function original;
  /// The library's path.
  const char* library;
};

using Hook = int (*)(const Binding* binding, const uintptr_t* arguments);

}  // namespace warpsim::capture
