// Device code that a program loads as it runs, and the ways from the runtime to the driver.
#include "sim/api/entry_points.h"
#include "sim/api/loading.h"

using namespace warpsim;
using namespace warpsim::api;

WARPSIM_EXPORT cudaError_t cudaGetDriverEntryPointByVersion(
    const char* name, void** address, unsigned version, unsigned long long flags,
    cudaDriverEntryPointQueryResult* result) {
  return call([&](State&) {
    const EntryPoint found = entry_point(name, version, flags);
    out(address) = found.address;
    give(result, static_cast<cudaDriverEntryPointQueryResult>(found.result));
  });
}

cudaError_t cudaGetDriverEntryPoint(const char* name, void** address, unsigned long long flags,
                                    cudaDriverEntryPointQueryResult* result) {
  return cudaGetDriverEntryPointByVersion(name, address, CUDART_VERSION, flags, result);
}

cudaError_t cudaGetFuncBySymbol(cudaFunction_t* function, const void* stub) {
  return call_device([&](State& state) {
    state.libraries.library_of(stub);
    out(function) = ApiHandle(stub);
  });
}

#if CUDART_VERSION >= 12080
cudaError_t cudaLibraryLoadData(cudaLibrary_t* library, const void* image, cudaJitOption* names,
                                void** values, unsigned count, cudaLibraryOption* /*options*/,
                                void** /*their_values*/, unsigned /*their_count*/) {
  return create(library, [&](State& state) {
    return load(state, nullptr, image, {count, names, values}, nullptr);
  });
}

cudaError_t cudaLibraryLoadFromFile(cudaLibrary_t* library, const char* path, cudaJitOption* names,
                                    void** values, unsigned count, cudaLibraryOption* /*options*/,
                                    void** /*their_values*/, unsigned /*their_count*/) {
  return create(library, [&](State& state) {
    return load(state, path, nullptr, {count, names, values}, nullptr);
  });
}

cudaError_t cudaLibraryUnload(cudaLibrary_t library) {
  return call([&](State& state) { unload(state, library); });
}

cudaError_t cudaLibraryGetKernel(cudaKernel_t* kernel, cudaLibrary_t library, const char* name) {
  return create(kernel, [&](State& state) { return kernel_named(state, library, name); });
}

cudaError_t cudaLibraryGetKernelCount(unsigned* count, cudaLibrary_t library) {
  return call([&](State& state) { out(count) = count_kernels(state, library); });
}

cudaError_t cudaLibraryEnumerateKernels(cudaKernel_t* kernels, unsigned room,
                                        cudaLibrary_t library) {
  return call([&](State& state) { give_kernels(state, library, kernels, room); });
}

cudaError_t cudaLibraryGetGlobal(void** address, size_t* bytes, cudaLibrary_t library,
                                 const char* name) {
  return call_device(
      [&](State& state) { give_variable(state, library, name, false, address, bytes); });
}

cudaError_t cudaLibraryGetManaged(void** address, size_t* bytes, cudaLibrary_t library,
                                  const char* name) {
  return call_device(
      [&](State& state) { give_variable(state, library, name, true, address, bytes); });
}
#endif
