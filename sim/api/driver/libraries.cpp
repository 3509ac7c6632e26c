// Modules, which belong to a context, and libraries, which do not. A library's handle serves as its
// module's, and a kernel's as its function's.
#include "sim/api/driver/call.h"
#include "sim/api/loading.h"

using namespace warpsim;
using namespace warpsim::api;

namespace {

CUresult load_module(CUmodule* module, const char* path, const void* image, unsigned count = 0,
                     CUjit_option* names = nullptr, void** values = nullptr,
                     const char* function = __builtin_FUNCTION()) {
  return driver_call_device(
      [&](State& state) {
        require(module != nullptr);
        *module =
            ApiHandle(load(state, path, image, {count, names, values}, &cuda::require_context()));
      },
      function);
}

template <class Kernel>
CUresult give_kernel(Kernel* kernel, const void* library, const char* name) {
  return driver_call([&](State& state) {
    require(kernel != nullptr);
    *kernel = ApiHandle(kernel_named(state, library, name));
  });
}

template <class Library>
CUresult give_library(Library* library, const void* kernel) {
  return driver_call(
      [&](State& state) { out(library) = ApiHandle(state.libraries.library_of(kernel)); });
}

}  // namespace

CUresult cuModuleLoad(CUmodule* module, const char* path) {
  return load_module(module, path, nullptr);
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return load_module(module, nullptr, image);
}

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned count,
                            CUjit_option* names, void** values) {
  return load_module(module, nullptr, image, count, names, values);
}

CUresult cuModuleLoadFatBinary(CUmodule* module, const void* image) {
  return load_module(module, nullptr, image);
}

CUresult cuModuleUnload(CUmodule module) {
  return driver_call_device([&](State& state) { unload_module(state, module); });
}

CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode* mode) {
  return driver_call([&](State&) { out(mode) = CU_MODULE_LAZY_LOADING; });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  return give_kernel(function, module, name);
}

CUresult cuModuleGetGlobal_v2(CUdeviceptr* address, size_t* bytes, CUmodule module,
                              const char* name) {
  return driver_call(
      [&](State& state) { give_variable(state, module, name, false, address, bytes); });
}

WARPSIM_EXPORT CUresult cuModuleGetFunctionCount(unsigned* count, CUmodule module) {
  return driver_call([&](State& state) { out(count) = count_kernels(state, module); });
}

WARPSIM_EXPORT CUresult cuModuleEnumerateFunctions(CUfunction* functions, unsigned room,
                                                   CUmodule module) {
  return driver_call([&](State& state) { give_kernels(state, module, functions, room); });
}

CUresult cuFuncGetModule(CUmodule* module, CUfunction function) {
  return give_library(module, function);
}

// A library's own options are hints that save memory.
CUresult cuLibraryLoadData(CUlibrary* library, const void* image, CUjit_option* names,
                           void** values, unsigned count, CUlibraryOption* /*options*/,
                           void** /*their_values*/, unsigned /*their_count*/) {
  return driver_call([&](State& state) {
    require(library != nullptr);
    *library = ApiHandle(load(state, nullptr, image, {count, names, values}, nullptr));
  });
}

CUresult cuLibraryLoadFromFile(CUlibrary* library, const char* path, CUjit_option* names,
                               void** values, unsigned count, CUlibraryOption* /*options*/,
                               void** /*their_values*/, unsigned /*their_count*/) {
  return driver_call([&](State& state) {
    require(library != nullptr);
    *library = ApiHandle(load(state, path, nullptr, {count, names, values}, nullptr));
  });
}

CUresult cuLibraryUnload(CUlibrary library) {
  return driver_call([&](State& state) { unload(state, library); });
}

CUresult cuLibraryGetKernel(CUkernel* kernel, CUlibrary library, const char* name) {
  return give_kernel(kernel, library, name);
}

WARPSIM_EXPORT CUresult cuLibraryGetKernelCount(unsigned* count, CUlibrary library) {
  return driver_call([&](State& state) { out(count) = count_kernels(state, library); });
}

WARPSIM_EXPORT CUresult cuLibraryEnumerateKernels(CUkernel* kernels, unsigned room,
                                                  CUlibrary library) {
  return driver_call([&](State& state) { give_kernels(state, library, kernels, room); });
}

CUresult cuLibraryGetModule(CUmodule* module, CUlibrary library) {
  return driver_call_device([&](State& state) {
    state.libraries.load(state.devices.current(), cuda::LibraryHandle{address_of(library)});
    out(module) = reinterpret_cast<CUmodule>(library);
  });
}

CUresult cuLibraryGetGlobal(CUdeviceptr* address, size_t* bytes, CUlibrary library,
                            const char* name) {
  return driver_call([&](State& state) {
    cuda::require_context();
    give_variable(state, library, name, false, address, bytes);
  });
}

CUresult cuLibraryGetManaged(CUdeviceptr* address, size_t* bytes, CUlibrary library,
                             const char* name) {
  return driver_call(
      [&](State& state) { give_variable(state, library, name, true, address, bytes); });
}

CUresult cuKernelGetFunction(CUfunction* function, CUkernel kernel) {
  return driver_call([&](State& state) {
    state.libraries.load(state.devices.current(), state.libraries.library_of(kernel));
    out(function) = reinterpret_cast<CUfunction>(kernel);
  });
}

WARPSIM_EXPORT CUresult cuKernelGetLibrary(CUlibrary* library, CUkernel kernel) {
  return give_library(library, kernel);
}
