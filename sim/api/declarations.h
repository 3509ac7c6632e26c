// CUDA's declarations. Defining a function that they declare exports it.
#pragma once

#pragma GCC visibility push(default)
#include <cuda_runtime_api.h>
#pragma GCC visibility pop

/// For the functions that cuda_runtime_api.h does not declare.
#define WARPSIM_EXPORT extern "C" __attribute__((visibility("default")))

/// Exports a template's instance under a C name, with the parameters of the function `like`. An
/// indirect function does that without repeating them.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define EXPORT_INSTANCE(name, like, ...)                                        \
  extern "C" __attribute__((used)) decltype(&(like)) warpsim_resolve_##name() { \
    return __VA_ARGS__;                                                         \
  }                                                                             \
  WARPSIM_EXPORT decltype(like) name __attribute__((ifunc("warpsim_resolve_" #name)))
// NOLINTEND(bugprone-macro-parentheses)

/// The name by which a program calls a function when it has a default stream for each thread.
#define PER_THREAD(name, suffix) \
  EXPORT_INSTANCE(name##suffix, name, warpsim::api::with_per_thread_default<name>)

/// What <<< >>> calls from CUDA 13 on.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
WARPSIM_EXPORT cudaError_t __cudaLaunchKernel(const void* handle, dim3 grid, dim3 block,
                                              void** arguments, size_t shared_bytes,
                                              cudaStream_t stream);
