// Hands a program's calls of NVRTC and nvJitLink to the library of tools/capture.
#pragma once

#include <link.h>

#include <cstdint>

namespace warpsim::audit {

bool is_compiler(const char* library);
/// The address that calls of `symbol` in `library` are to go to.
uintptr_t bind_compiler(const char* symbol, uintptr_t address, const char* library);

/// The loader tells of no binding where a file takes a function's address, or was built with
/// -fno-plt. So each file is watched from its loading, and such pointers are bound once it is
/// ready.
void watch_for_compilers(const link_map& file);
void stop_watching(const link_map& file);
void bind_pointers_to_compilers();

}  // namespace warpsim::audit
