// flags: -lcuda -ldl
// What the driver API answers about contexts, modules, links, launches, memory and graphs.
#include <cuda.h>
#include <dlfcn.h>

#include <string>

inline std::string text_of(CUresult status) {
  const char* name = "?";
  cuGetErrorName(status, &name);
  return name;
}

#include "calls.h"

// A line shows each of its answers, from left to right.
#undef SHOW
#define SHOW(...) show(#__VA_ARGS__, Answers{__VA_ARGS__}.text)

struct Answers {
  template <class... Each>
  Answers(Each... each) : text(list(each...)) {}

  std::string text;
};

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#define HEAD ".version 8.0\n.target sm_80\n.address_size 64\n"
const char* const kPtx = HEAD R"(
.visible .global .align 4 .u32 bias = 7;
.visible .const .align 4 .u32 weights[3] = {1, 2, 3};
.visible .global .attribute(.managed) .align 4 .u32 common = 9;
.visible .entry put(.param .u64 to, .param .u32 value) {
  .reg .b32 %r<4>;
  .reg .b64 %rd<3>;
  ld.param.u64 %rd1, [to];
  ld.param.u32 %r1, [value];
  ld.global.u32 %r2, [bias];
  add.u32 %r1, %r1, %r2;
  mov.u32 %r3, %tid.x;
  mad.wide.u32 %rd2, %r3, 4, %rd1;
  st.u32 [%rd2], %r1;
  ret;
}
.visible .entry idle() { ret; })";
const char* const kCaller = HEAD R"(
.extern .func (.param .b32 result) five();
.visible .entry call(.param .u64 to) {
  .reg .b32 %r;
  .reg .b64 %rd;
  .param .b32 result;
  ld.param.u64 %rd, [to];
  call (result), five, ();
  ld.param.b32 %r, [result];
  st.u32 [%rd], %r;
  ret;
})";
const char* const kCallee =
    HEAD ".visible .func (.param .b32 result) five() { st.param.b32 [result], 5; ret; }";

CUdeviceptr at(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

CUcontext current() {
  CUcontext context = nullptr;
  cuCtxGetCurrent(&context);
  return context;
}

CUfunction function_named(const char* name) {
  CUmodule module = nullptr;
  CUfunction function = nullptr;
  cuModuleLoadData(&module, kPtx);
  cuModuleGetFunction(&function, module, name);
  return function;
}

CUresult put(CUfunction function, void* to, int value, CUstream stream = nullptr) {
  void* arguments[] = {&to, &value};
  return cuLaunchKernel(function, 1, 1, 1, 32, 1, 1, 0, stream, arguments, nullptr);
}

template <class Call>
CUresult without_context(Call call) {
  CUresult status = CUDA_SUCCESS;
  std::thread([&] { status = call(); }).join();
  return status;
}

__global__ void twice(int* values) { values[threadIdx.x] *= 2; }

__global__ void fetch(float* to, cudaTextureObject_t texture) {
  *to = tex2D<float>(texture, 1.5f, 0.5f);
}

void primary_context() {
  CUcontext primary = nullptr;
  CUdeviceptr pointer = 0;
  unsigned flags = 0;
  int active = 0;
  SHOW(cuDevicePrimaryCtxRetain(&primary, 0), primary == current());
  SHOW(cuDevicePrimaryCtxRetain(&primary, 9));
  SHOW(cuDevicePrimaryCtxSetFlags(0, CU_CTX_SCHED_YIELD));
  SHOW(cuDevicePrimaryCtxSetFlags(0, 3));
  SHOW(cuDevicePrimaryCtxGetState(0, &flags, &active), list(flags, active));
  SHOW(cuCtxGetFlags(&flags), flags);
  SHOW(cuCtxGetApiVersion(primary, &flags), flags);
  SHOW(cuCtxDestroy(primary));
  SHOW(cuDevicePrimaryCtxRelease(0));
  SHOW(cuMemsetD8(at(device), 1, 4));
  SHOW(cuDevicePrimaryCtxReset(0));
  SHOW(cuDevicePrimaryCtxGetState(0, &flags, &active), list(flags, active));
  SHOW(current() == primary);
  SHOW(cuMemAlloc(&pointer, 4));
  SHOW(cuCtxSynchronize());
  SHOW(cuCtxGetApiVersion(primary, &flags));
  SHOW(cuDevicePrimaryCtxRetain(&primary, 0), primary == current());
  SHOW(cuMemAlloc(&pointer, 4));
  SHOW(cuDevicePrimaryCtxRelease(0));
  SHOW(cuDevicePrimaryCtxRelease(0));
  SHOW(cuDevicePrimaryCtxGetState(0, &flags, &active), active);
  SHOW(cuDevicePrimaryCtxRelease(0));
}

void own_contexts() {
  const CUcontext primary = current();
  CUcontext own = nullptr, other = nullptr;
  CUdeviceptr pointer = 0;
  CUstream stream = nullptr;
  CUevent event = nullptr;
  CUdevice number = -1;
  unsigned flags = 0;
  void* runtimes = nullptr;
  SHOW(cuCtxCreate(&own, nullptr, 0x100, 0));
  SHOW(cuCtxCreate(&own, nullptr, 0, 9));
  SHOW(cuCtxCreate(&own, nullptr, CU_CTX_SCHED_BLOCKING_SYNC, 0), own == current());
  SHOW(cuCtxGetFlags(&flags), flags);
  SHOW(cuCtxGetDevice(&number), number);
  SHOW(cudaMalloc(&runtimes, 4), own == current());
  SHOW(cuPointerGetAttribute(&other, CU_POINTER_ATTRIBUTE_CONTEXT, at(runtimes)), other == own);
  SHOW(cuStreamCreate(&stream, 0), cuStreamGetCtx(stream, &other), other == own);
  SHOW(cuEventCreate(&event, 0));
  const CUfunction owns = function_named("put");
  SHOW(put(owns, runtimes, 1));
  SHOW(cuCtxPushCurrent(primary), primary == current());
  SHOW(put(owns, device, 1));
  SHOW(cuStreamSynchronize(stream));
  SHOW(cuCtxPopCurrent(&other), list(other == primary, own == current()));
  SHOW(cuCtxPushCurrent(nullptr));
  SHOW(cuCtxDestroy(nullptr));
  SHOW(without_context([&] { return cuCtxPopCurrent(&other); }));
  SHOW(without_context([&] { return cuCtxGetDevice(&number); }));
  SHOW(without_context([&] { return cuStreamQuery(stream); }));
  SHOW(without_context([&] { return cuStreamQuery(nullptr); }));
  SHOW(without_context([&] { return cuEventQuery(event); }));
  SHOW(without_context([&] { return cuEventCreate(&event, 0); }));
  SHOW(without_context([&] { return cuMemsetD8(at(device), 0, 4); }));
  SHOW(without_context([&] { return cuMemAllocHost(&runtimes, 4); }));
  SHOW(without_context([&] { return cuMemGetInfo(nullptr, nullptr); }));
  SHOW(without_context([&] { return cuMemFree(at(second)); }));
  SHOW(cuCtxDestroy(own), primary == current());
  SHOW(cuMemGetAddressRange(&pointer, nullptr, at(runtimes)));
  SHOW(cuMemGetAddressRange(&pointer, nullptr, at(device)));
  SHOW(cuCtxSetCurrent(nullptr), current() == nullptr);
  SHOW(cuCtxSetCurrent(nullptr));
  SHOW(cudaFree(nullptr), primary == current());
}

void modules() {
  CUmodule module = nullptr, found = nullptr;
  CUfunction function = nullptr;
  CUdeviceptr pointer = 0;
  size_t bytes = 0, offset = 0;
  unsigned count = 0;
  int value = 0;
  const char* name = "";
  char log[400] = "unset";
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void* values[] = {log, reinterpret_cast<void*>(sizeof log)};
  SHOW(cuModuleLoadData(&module, nullptr));
  SHOW(cuModuleLoadData(&module, "no code"));
  SHOW(cuModuleLoadData(&module, ""));
  SHOW(cuModuleLoadData(&module, ".version 8.7\n.target sm_120\n.address_size 64\n"));
  SHOW(cuModuleLoadData(&module, kCaller));
  SHOW(cuModuleLoadDataEx(&module, HEAD ".entry k() { mov.b32 x, 1; }", 2, options, values));
  SHOW(std::strstr(log, "line 4") != nullptr);
  SHOW(cuModuleLoad(&module, "no such file"));
  SHOW(without_context([&] { return cuModuleLoadData(&module, kPtx); }));
  SHOW(cuModuleLoadData(&module, kPtx));
  SHOW(cuModuleGetFunctionCount(&count, module), count);
  SHOW(cuModuleGetFunction(&function, module, nullptr));
  SHOW(cuModuleGetFunction(&function, nullptr, "put"));
  SHOW(cuModuleGetFunction(&function, module, "bias"));
  SHOW(cuModuleGetFunction(&function, module, "put"));
  SHOW(cuFuncGetModule(&found, function), found == module);
  SHOW(cuFuncGetName(&name, function), std::string(name));
  SHOW(cuFuncGetParamInfo(function, 1, &offset, &bytes), list(offset, bytes));
  SHOW(cuModuleGetGlobal(&pointer, &bytes, module, "put"));
  SHOW(cuModuleGetGlobal(nullptr, nullptr, module, "bias"));
  SHOW(cuModuleGetGlobal(&pointer, &bytes, module, "weights"),
       list(bytes, word_at(reinterpret_cast<void*>(pointer), 2)));
  SHOW(cuModuleGetGlobal(&pointer, &bytes, module, "common"), *reinterpret_cast<int*>(pointer));
  for (int attribute = 0; attribute <= 16; ++attribute) {
    SHOW(list(attribute, cuFuncGetAttribute(&value, CUfunction_attribute(attribute), function),
              value));
  }
  SHOW(cuFuncGetAttribute(&value, CU_FUNC_ATTRIBUTE_NUM_REGS, nullptr));
  SHOW(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_NUM_REGS, 1));
  int blocks = 0, threads = 0;
  for (const int most : {0, 100, 700}) {
    SHOW(cuOccupancyMaxPotentialBlockSize(&blocks, &threads, function, nullptr, 0, most),
         list(blocks, threads));
  }
  const auto for_each_thread = [](int size) { return size * size_t{200}; };
  SHOW(cuOccupancyMaxPotentialBlockSize(&blocks, &threads, function, for_each_thread, 0, 0),
       list(blocks, threads));
  SHOW(cuModuleUnload(module));
  SHOW(cuModuleUnload(nullptr));
  const std::string commented = std::string("/* Its\n.target is no sm_120. */ // /*\n") + kPtx;
  SHOW(cuModuleLoadData(&module, commented.c_str()));
}

void libraries() {
  CUlibrary library = nullptr;
  CUkernel kernel = nullptr;
  CUfunction function = nullptr;
  CUmodule module = nullptr;
  CUdeviceptr pointer = 0;
  size_t bytes = 0;
  unsigned count = 0;
  int value = 1;
  SHOW(without_context(
      [&] { return cuLibraryLoadData(&library, kPtx, nullptr, nullptr, 0, nullptr, nullptr, 0); }));
  SHOW(without_context([&] { return cuLibraryGetKernel(&kernel, library, "put"); }));
  SHOW(without_context([&] { return cuKernelGetFunction(&function, kernel); }));
  SHOW(cuLibraryGetKernelCount(&count, library), count);
  SHOW(cuLibraryGetKernel(&kernel, library, "none"));
  SHOW(cuLibraryGetKernel(&kernel, library, "put"), cuKernelGetFunction(&function, kernel));
  SHOW(cuLibraryGetManaged(&pointer, &bytes, library, "bias"));
  SHOW(cuLibraryGetManaged(&pointer, &bytes, library, "common"), bytes);
  SHOW(cuLibraryGetGlobal(&pointer, &bytes, library, "bias"), cuMemsetD32(pointer, 20, 1));
  SHOW(put(function, device, 1), word_at(device));
  void* arguments[] = {&device, &value};
  SHOW(cudaLaunchKernel(kernel, 1, 1, arguments, 0, nullptr), word_at(device));
  SHOW(cuLibraryGetModule(&module, library), cuModuleGetFunction(&function, module, "idle"));
  SHOW(cuKernelSetAttribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 60000, kernel, 0));
  SHOW(cuKernelGetAttribute(&value, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, kernel, 0),
       value);
  SHOW(cudaGetFuncBySymbol(&function, reinterpret_cast<void*>(twice)));
  SHOW(put(function, device, 0), word_at(device));
  SHOW(cuModuleUnload(module));
  SHOW(cuLibraryGetKernel(&kernel, library, "put"));
  SHOW(cuLibraryUnload(library));
  cudaLibrary_t runtimes = nullptr;
  SHOW(cudaLibraryLoadData(&runtimes, kPtx, nullptr, nullptr, 0, nullptr, nullptr, 0));
  SHOW(cudaLibraryGetKernel(&kernel, runtimes, "none"));
  SHOW(cudaLibraryGetKernel(&kernel, runtimes, "put"), put(CUfunction(kernel), device, 3),
       word_at(device));
}

/// Runs the result's kernel, if there is one.
std::string link(std::initializer_list<const char*> texts) {
  CUlinkState state = nullptr;
  std::string answers = text_of(cuLinkCreate(0, nullptr, nullptr, &state));
  for (const char* text : texts) {
    answers += ", " + text_of(cuLinkAddData(state, CU_JIT_INPUT_PTX, const_cast<char*>(text),
                                            std::strlen(text) + 1, "part", 0, nullptr, nullptr));
  }
  void* cubin = nullptr;
  size_t bytes = 0;
  const CUresult status = cuLinkComplete(state, &cubin, &bytes);
  answers += ", " + text_of(status);
  CUmodule module = nullptr;
  CUfunction function = nullptr;
  if (status == CUDA_SUCCESS && cuModuleLoadData(&module, cubin) == CUDA_SUCCESS &&
      cuModuleGetFunction(&function, module, "call") == CUDA_SUCCESS) {
    answers += ", " + std::string(static_cast<char*>(cubin) + 1, 3) + ", " +
               text_of(put(function, device, 0));
    answers += ", " + text_of(word_at(device));
  }
  cuLinkDestroy(state);
  return answers;
}

void links() {
  CUlinkState state = nullptr;
  SHOW(link({kCaller, kCallee}));
  SHOW(link({kCallee, kPtx, kCaller}));
  SHOW(link({kCaller}));
  SHOW(link({kCaller, kCallee, kCallee}));
  SHOW(link({HEAD "nonsense"}));
  SHOW(link({"nonsense"}));
  SHOW(link({}));
  SHOW(without_context([&] { return cuLinkCreate(0, nullptr, nullptr, &state); }));
  SHOW(cuLinkCreate(0, nullptr, nullptr, &state));
  SHOW(cuLinkAddFile(state, CU_JIT_INPUT_PTX, "no such file", 0, nullptr, nullptr));
  SHOW(cuLinkAddData(state, CU_JIT_INPUT_CUBIN, host, 64, "zeros", 0, nullptr, nullptr));
  SHOW(cuLinkAddData(state, CU_JIT_INPUT_PTX, nullptr, 0, "nothing", 0, nullptr, nullptr));
}

void launches() {
  const CUfunction function = function_named("put");
  struct {
    void* to;
    int value;
    int beyond[3];
  } packed{device, 1};
  size_t bytes = 0;
  void* pointers[] = {&packed.to, &packed.value};
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes,
                   CU_LAUNCH_PARAM_END};
  const auto launch = [&](unsigned blocks, unsigned threads, unsigned shared, void** given,
                          void** list) {
    return cuLaunchKernel(function, blocks, 1, 1, threads, 1, 1, shared, nullptr, given, list);
  };
  for (const size_t size : {12, 16, 24, 8, 0}) {
    bytes = size;
    SHOW(list(size, launch(1, 1, 0, nullptr, extra)));
  }
  bytes = 12;
  SHOW(launch(1, 1, 0, pointers, extra));
  SHOW(launch(1, 1, 0, nullptr, nullptr));
  SHOW(launch(0, 1, 0, pointers, nullptr));
  SHOW(launch(1, 0, 0, pointers, nullptr));
  SHOW(launch(1, 1, 60000, pointers, nullptr));
  SHOW(put(nullptr, device, 0));
  SHOW(cuLaunchCooperativeKernel(function, 2, 1, 1, 1, 1, 1, 0, nullptr, pointers),
       word_at(device));
  SHOW(cuLaunchCooperativeKernel(function, 99999, 1, 1, 1, 1, 1, 0, nullptr, pointers));
  CUlaunchAttribute cluster{CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION};
  cluster.value.clusterDim = {2, 1, 1};
  CUlaunchConfig config{3, 1, 1, 32, 1, 1, 0, nullptr, &cluster, 1};
  SHOW(cuLaunchKernelEx(&config, function, pointers, nullptr));
  config.gridDimX = 4;
  SHOW(cuLaunchKernelEx(&config, function, pointers, nullptr));
  SHOW(cuFuncSetBlockShape(function, 4, 1, 1), cuParamSetv(function, 0, &device, 8));
  SHOW(cuParamSeti(function, 8, 30), cuParamSetSize(function, 12));
  SHOW(cuLaunchGrid(function, 1, 1), list(word_at(device, 3), word_at(device, 4)));
  SHOW(cudaPeekAtLastError());
  CUdeviceptr pointer = 0;
  SHOW(put(function, nullptr, 0), cuCtxSynchronize());
  SHOW(cuMemAlloc(&pointer, 4));
  SHOW(cuStreamQuery(nullptr));
}

void memory() {
  CUdeviceptr pointer = 0;
  void* on_host = nullptr;
  size_t bytes = 0;
  int words[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  SHOW(cuMemAlloc(&pointer, size_t{1} << 50));
  SHOW(cuMemAllocManaged(&pointer, 0, CU_MEM_ATTACH_GLOBAL));
  SHOW(cuMemAllocManaged(&pointer, 4, 0));
  SHOW(cuMemAllocHost(&on_host, 0));
  SHOW(cuMemHostAlloc(&on_host, 0, 0));
  SHOW(cuMemAllocAsync(&pointer, 0, nullptr));
  SHOW(cuMemAllocPitch(&pointer, &bytes, 100, 4, 2));
  SHOW(cuMemAllocPitch(&pointer, &bytes, 0, 4, 4));
  SHOW(cuMemAllocPitch(&pointer, &bytes, 100, 4, 4), bytes);
  SHOW(cuMemFree(0));
  SHOW(cuMemFreeHost(nullptr));
  SHOW(cuMemFree(at(pinned)));
  SHOW(cuMemFree(pointer), cuMemFree(pointer));
  SHOW(cuMemcpyHtoD(at(device), words, sizeof words), word_at(device, 7));
  SHOW(cuMemcpyHtoD(at(device), words, 0));
  SHOW(cuMemcpyHtoD(at(host), words, 4));
  SHOW(cuMemcpyHtoD(at(device) + kBytes - 2, words, 4));
  SHOW(cuMemcpyDtoH(words, at(host), 4));
  SHOW(cuMemcpyDtoD(at(second), at(device) + 4, 4), word_at(second));
  SHOW(cuMemcpy(at(host), at(words), 4), word_at(host));
  SHOW(cuMemcpyPeer(at(second), current(), at(device) + 8, current(), 4), word_at(second));
  SHOW(cuMemsetD16(at(second), 0x102, 2), word_at(second));
  SHOW(cuMemsetD16(at(second) + 1, 0, 2));
  SHOW(cuMemsetD32(at(second), 5, kBytes));
  SHOW(cuMemsetD2D32Async(at(second), 16, 9, 2, 2, nullptr),
       list(word_at(second, 2), word_at(second, 5)));
  CUDA_MEMCPY2D copy{4, 0, CU_MEMORYTYPE_HOST,   words,   0,          nullptr, 16,
                     0, 1, CU_MEMORYTYPE_DEVICE, nullptr, at(second), nullptr, 64,
                     8, 2};
  SHOW(cuMemcpy2D(&copy), list(word_at(second, 16), word_at(second, 33)));
  copy.srcPitch = 8;
  SHOW(cuMemcpy2D(&copy));
  copy.srcPitch = 0;
  SHOW(cuMemcpy2D(&copy), word_at(second, 32));
  copy.dstMemoryType = CUmemorytype(0);
  SHOW(cuMemcpy2D(&copy));
  SHOW(cuMemcpy2D(nullptr));
}

void pointers() {
  for (const char* pointer : {device, pinned, managed, static_cast<char*>(host)}) {
    for (const int attribute : {1, 2, 3, 4, 6, 8, 9, 11, 12, 13, 16, 17}) {
      auto name = CUpointer_attribute(attribute);
      unsigned long long one = 0, of_many = 0;
      void* room = &of_many;
      const auto told = [&](unsigned long long value) {
        return value == at(current())     ? "context"
               : value - at(pointer) <= 4 ? "start + " + text_of(value - at(pointer))
                                          : text_of(value);
      };
      const CUresult alone = cuPointerGetAttribute(&one, name, at(pointer) + 4);
      const CUresult together = cuPointerGetAttributes(1, &name, &room, at(pointer) + 4);
      SHOW(list(attribute, alone, told(one), together, told(of_many)));
    }
  }
}

void virtual_memory() {
  CUmemAllocationProp properties{
      CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_HANDLE_TYPE_NONE, {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CUmemGenericAllocationHandle first = 0, later = 0, found = 0;
  CUdeviceptr start = 0;
  size_t unit = 0;
  unsigned long long flags = 0;
  const auto word = [&](size_t offset) { return word_at(reinterpret_cast<void*>(start + offset)); };
  SHOW(cuMemGetAllocationGranularity(&unit, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM), unit);
  SHOW(cuMemCreate(&first, 100, &properties, 0));
  SHOW(cuMemCreate(&first, unit, &properties, 0), cuMemCreate(&later, 2 * unit, &properties, 0));
  SHOW(cuMemAddressReserve(&start, 100, 0, 0, 0));
  SHOW(cuMemAddressReserve(&start, 4 * unit, 0, 0, 0), start % unit);
  SHOW(cuMemMap(start, 2 * unit, 0, first, 0));
  SHOW(cuMemMap(start, unit, 0, later, 0));
  SHOW(cuMemMap(start, unit, 0, first, 0));
  SHOW(cuMemMap(start, unit, 0, first, 0));
  SHOW(cuMemMap(start + unit, 2 * unit, 0, later, 0));
  SHOW(cuMemMap(start + 3 * unit, unit, 0, first, 0));
  SHOW(cuMemGetAccess(&flags, &properties.location, start), flags);
  SHOW(cuMemSetAccess(start, 4 * unit, &access, 1));
  SHOW(cuMemGetAccess(&flags, &properties.location, start), flags);
  SHOW(cuMemsetD32(start, 3, unit / 2), list(word(unit), word(3 * unit)));
  SHOW(put(function_named("put"), reinterpret_cast<void*>(start + unit - 64), 1),
       list(word(unit), word(4 * unit - 4)));
  SHOW(cuMemRelease(first), word(0));
  SHOW(cuMemRetainAllocationHandle(&found, reinterpret_cast<void*>(start + 2 * unit)),
       found == later);
  SHOW(cuMemUnmap(start + unit, unit));
  SHOW(cuMemAddressFree(start, 4 * unit));
  SHOW(cuMemUnmap(start, 4 * unit));
  SHOW(cuMemMap(start, 2 * unit, 0, later, 0), cuMemSetAccess(start, 2 * unit, &access, 1),
       word(0));
  SHOW(cuMemUnmap(start, 2 * unit), cuMemAddressFree(start, 4 * unit));
}

void textures() {
  CUarray array = nullptr;
  CUtexObject texture = 0;
  const unsigned char texels[] = {0, 51, 102, 153};
  CUDA_ARRAY_DESCRIPTOR description{4, 1, CU_AD_FORMAT_UNSIGNED_INT8, 3};
  SHOW(cuArrayCreate(&array, &description));
  description.NumChannels = 1;
  SHOW(cuArrayCreate(&array, &description));
  description = {};
  SHOW(cuArrayGetDescriptor(&description, array),
       list(description.Width, description.Height, description.Format));
  SHOW(cuMemcpyHtoA(array, 0, texels, 5));
  SHOW(cuMemcpyHtoA(array, 0, texels, 4));
  SHOW(cuMemcpyAtoH(host, array, 2, 1), host[0]);
  CUDA_RESOURCE_DESC resource{CU_RESOURCE_TYPE_ARRAY, {{array}}};
  CUDA_TEXTURE_DESC how{};
  SHOW(cuTexObjectCreate(&texture, &resource, &how, nullptr));
  fetch<<<1, 1>>>(reinterpret_cast<float*>(device), texture);
  SHOW(word_at(device));
  SHOW(cuTexObjectGetResourceDesc(&resource, texture), resource.res.array.hArray == array);
  SHOW(cuTexObjectDestroy(texture), cuArrayDestroy(array));
  SHOW(cuArrayDestroy(nullptr));
}

void graphs() {
  CUgraph graph = nullptr;
  CUgraphExec instance = nullptr;
  CUgraphNode fill = nullptr, kernel = nullptr, copy = nullptr, third = nullptr;
  CUstream stream = nullptr;
  size_t count = 0;
  int value = 1;
  void* arguments[] = {&device, &value};
  const CUDA_MEMSET_NODE_PARAMS filling{at(device), 0, 4, 4, 16, 1};
  CUDA_KERNEL_NODE_PARAMS launching{function_named("put"), 1, 1, 1, 2, 1, 1, 0, arguments};
  CUDA_MEMCPY3D copying{};
  copying.srcMemoryType = CU_MEMORYTYPE_DEVICE;
  copying.srcDevice = at(device);
  copying.dstMemoryType = CU_MEMORYTYPE_HOST;
  copying.dstHost = pinned;
  copying.WidthInBytes = 16;
  copying.Height = copying.Depth = 1;
  SHOW(cuGraphCreate(&graph, 0), cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  SHOW(cuGraphAddMemsetNode(&fill, graph, nullptr, 0, &filling, current()));
  SHOW(cuGraphAddKernelNode(&kernel, graph, &fill, 1, &launching));
  SHOW(cuGraphAddMemcpyNode(&copy, graph, nullptr, 0, &copying, current()));
  SHOW(cuGraphAddDependencies(graph, &kernel, &copy, nullptr, 1));
  SHOW(cuGraphGetEdges(graph, nullptr, nullptr, nullptr, &count), count);
  SHOW(cuGraphMemcpyNodeGetParams(copy, &copying),
       list(copying.WidthInBytes, copying.dstMemoryType, copying.dstHost == pinned));
  SHOW(cuGraphInstantiate(&instance, graph, 0), cuGraphLaunch(instance, stream));
  SHOW(cuStreamSynchronize(stream), list(word_at(pinned, 1), word_at(pinned, 2)));
  value = 2;
  SHOW(cuGraphExecKernelNodeSetParams(instance, kernel, &launching),
       cuGraphLaunch(instance, stream));
  SHOW(cuStreamSynchronize(stream), word_at(pinned));
  SHOW(cuGraphKernelNodeGetParams(kernel, &launching),
       list(launching.blockDimX, *static_cast<int*>(launching.kernelParams[1])));
  CUgraphNodeParams any{CU_GRAPH_NODE_TYPE_MEMSET};
  any.memset = {at(device), 0, 6, 4, 1, 1, current()};
  SHOW(cuGraphAddNode(&third, graph, &copy, nullptr, 1, &any));
  SHOW(cudaGraphInstantiate(&instance, graph, 0), cudaGraphLaunch(instance, nullptr),
       word_at(device));
  CUstreamCaptureStatus status{};
  SHOW(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL),
       put(launching.func, second, 4, stream));
  SHOW(cuStreamIsCapturing(stream, &status), status);
  SHOW(cuStreamEndCapture(stream, &graph), word_at(second));
  SHOW(cuGraphInstantiate(&instance, graph, 0), cuGraphLaunch(instance, nullptr), word_at(second));
}

/// Which of the candidates the lookup gives.
std::string look_up(const std::string& name, int version, int flags = 0) {
  void* address = nullptr;
  CUdriverProcAddressQueryResult result{};
  std::string answer = text_of(cuGetProcAddress(name.c_str(), &address, version, flags, &result));
  void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  for (const char* suffix : {"", "_v2", "_v3", "_v4", "_ptsz", "_ptds", "_v2_ptds", "_v2_ptsz",
                             "_v3_ptsz", "WithFlags"}) {
    answer += address != nullptr && address == dlsym(driver, (name + suffix).c_str())
                  ? ", " + name + suffix
                  : "";
  }
  return list(answer, result, address != nullptr);
}

void lookups() {
  for (const char* name :
       {"cuMemAlloc", "cuCtxCreate", "cuMemcpyHtoD", "cuLaunchKernelEx", "cuGraphInstantiate",
        "cuCtxSynchronize", "cuStreamGetCaptureInfo", "cuNothing", "cuMemAlloc_v2"}) {
    for (const int version : {3000, 11040, 12000, 13000}) {
      SHOW(list(version, look_up(name, version)));
    }
    SHOW(look_up(name, 13000, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM));
  }
  SHOW(look_up("cuInit", 99000));
  SHOW(look_up("cuInit", 12000, 8));
  void* address = nullptr;
  const char* text = "";
  cudaDriverEntryPointQueryResult result{};
  SHOW(cudaGetDriverEntryPointByVersion("cuMemAlloc", &address, 12000, 0, &result),
       address != nullptr);
  SHOW(cudaGetDriverEntryPointByVersion("cuNothing", &address, 12000, 0, &result), result);
  SHOW(cuGetErrorName(CUresult(77), &text), text == nullptr);
  SHOW(cuGetErrorString(CUDA_ERROR_OUT_OF_MEMORY, &text), std::string(text));
  SHOW(cuInit(1));
}

int main() {
  return run_groups({GROUP(primary_context), GROUP(own_contexts), GROUP(modules), GROUP(libraries),
                     GROUP(links), GROUP(launches), GROUP(memory), GROUP(pointers),
                     GROUP(virtual_memory), GROUP(textures), GROUP(graphs), GROUP(lookups)});
}
