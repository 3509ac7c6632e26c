// What the runtime answers at its edges: bad arguments, defaults, ordering, reset and sticky
// errors.
#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#define SHOW(call) show(#call, call)
#define VALUE(expression) std::printf("%s = %lld\n", #expression, (long long)(expression))

void show(const char* call, cudaError_t status) {
  const cudaError_t last = cudaGetLastError();
  std::printf("%s = %s", call, cudaGetErrorName(status));
  std::printf(last == status ? "\n" : ", last %s\n", cudaGetErrorName(last));
}

constexpr auto kIn = cudaMemcpyHostToDevice;
constexpr auto kOut = cudaMemcpyDeviceToHost;
constexpr auto kAcross = cudaMemcpyDeviceToDevice;

__device__ int table[4] = {1, 2, 3, 4};
__constant__ int weights[8];
__global__ void add(int* v, int by) { v[threadIdx.x] += by + weights[0] * table[0]; }
__global__ void __launch_bounds__(128) tiled(int* v) {
  __shared__ int tile[256];
  tile[threadIdx.x] = v[threadIdx.x];
  __syncthreads();
  v[threadIdx.x] = tile[threadIdx.x ^ 1];
}
__global__ void wait_for(volatile int* flag) {
  while (*flag == 0) {
  }
}
__global__ void raise_flag(volatile int* flag) { *flag = 1; }
__global__ void say(int n) { printf("device says %d\n", n); }
__global__ void stop() { __trap(); }

void CUDART_CB tell(cudaStream_t, cudaError_t status, void* seen) { *(int*)seen = status; }

void devices() {
  int a = -1, b = -1;
  unsigned flags = 99;
  size_t limit = 0;
  cudaDeviceProp prop;
  SHOW(cudaGetDeviceCount(nullptr));
  SHOW(cudaGetDeviceProperties(&prop, 7));
  SHOW(cudaGetDeviceProperties(nullptr, 0));
  SHOW(cudaDeviceGetAttribute(&a, cudaDevAttrWarpSize, 7));
  SHOW(cudaDeviceGetAttribute(&a, (cudaDeviceAttr)255, 0));
  SHOW(cudaGetDeviceFlags(&flags));
  VALUE(flags);
  SHOW(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
  SHOW(cudaGetDeviceFlags(&flags));
  VALUE(flags);
  SHOW(cudaSetDeviceFlags(3));
  SHOW(cudaSetDeviceFlags(0x1000));
  for (int i = 0; i < 6; ++i) {
    SHOW(cudaDeviceGetLimit(&limit, (cudaLimit)i));
    VALUE(limit);
  }
  SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 2001));
  cudaDeviceGetLimit(&limit, cudaLimitStackSize);
  VALUE(limit);
  SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 1 << 20));
  SHOW(cudaDeviceGetStreamPriorityRange(&a, &b));
  VALUE(a);
  VALUE(b);
  SHOW(cudaDeviceCanAccessPeer(&a, 0, 0));
  VALUE(a);
  SHOW(cudaDeviceEnablePeerAccess(0, 0));
  SHOW(cudaDeviceDisablePeerAccess(0));
  std::printf("%s, %s\n", cudaGetErrorName((cudaError_t)777), cudaGetErrorString((cudaError_t)777));
}

void allocations() {
  char *device, *pinned, *managed, *other = (char*)1;
  char* host = (char*)std::aligned_alloc(4096, 16384);
  size_t pitch = 1;
  unsigned flags = 99;
  cudaPointerAttributes at;
  cudaMalloc(&device, 1000);
  cudaHostAlloc(&pinned, 1000, cudaHostAllocPortable);
  cudaMallocManaged(&managed, 1000);
  SHOW(cudaMalloc((void**)nullptr, 4));
  SHOW(cudaMalloc(&other, 0));
  VALUE(other == nullptr);
  SHOW(cudaMallocHost(&other, 0));
  SHOW(cudaMallocManaged(&other, 0));
  SHOW(cudaMallocManaged(&other, 4, 0));
  SHOW(cudaHostAlloc(&other, 4, 0x100));
  SHOW(cudaMallocPitch(&other, &pitch, 0, 4));
  VALUE(pitch);
  SHOW(cudaMallocPitch(&other, &pitch, 513, 4));
  VALUE(pitch);
  SHOW(cudaFree(other));
  SHOW(cudaFree(other));
  SHOW(cudaFree(device + 4));
  SHOW(cudaFree(pinned));
  SHOW(cudaFreeHost(device));
  SHOW(cudaFreeHost(host));
  SHOW(cudaHostGetFlags(&flags, pinned));
  VALUE(flags);
  SHOW(cudaHostGetFlags(&flags, host));
  SHOW(cudaHostGetDevicePointer(&other, host, 0));
  SHOW(cudaHostGetDevicePointer(&other, pinned + 8, 0));
  VALUE(other == pinned + 8);
  SHOW(cudaHostUnregister(host));
  SHOW(cudaHostRegister(host, 0, 0));
  SHOW(cudaHostRegister(host, 8192, 0));
  SHOW(cudaHostRegister(host + 4096, 8192, 0));
  SHOW(cudaHostRegister(pinned, 100, 0));
  for (char* pointer : {host + 4, host + 12288, device + 4, pinned + 4, managed + 4}) {
    cudaPointerGetAttributes(&at, pointer);
    std::printf("type %d, device %d, on the device %d, on the host %d\n", at.type, at.device,
                at.devicePointer == pointer, at.hostPointer == pointer);
  }
  SHOW(cudaHostUnregister(host + 4096));
  SHOW(cudaHostUnregister(host));
  SHOW(cudaStreamAttachMemAsync(0, managed, 0, cudaMemAttachHost));
  SHOW(cudaStreamAttachMemAsync(0, managed, 0, cudaMemAttachSingle));
  SHOW(cudaStreamAttachMemAsync(0, device, 0, cudaMemAttachGlobal));
#if CUDART_VERSION >= 13000
  const cudaMemLocation gpu{cudaMemLocationTypeDevice, 0};
#define PREFETCH(pointer, bytes) cudaMemPrefetchAsync(pointer, bytes, gpu, 0)
#else
  const int gpu = 0;
#define PREFETCH(pointer, bytes) cudaMemPrefetchAsync(pointer, bytes, gpu)
#endif
  SHOW(PREFETCH(managed, 1000));
  SHOW(PREFETCH(managed, 0));
  SHOW(PREFETCH(device, 1000));
  SHOW(cudaMemAdvise(managed, 1000, cudaMemAdviseSetReadMostly, gpu));
  SHOW(cudaMemAdvise(device, 1000, cudaMemAdviseSetReadMostly, gpu));
  cudaDeviceSynchronize();
  for (int attribute = 1; attribute <= 4; ++attribute) {
    int answer = 99;
    SHOW(cudaMemRangeGetAttribute(&answer, 4, (cudaMemRangeAttribute)attribute, managed, 1000));
    VALUE(answer);
  }
}

void copies() {
  char *device, *second, *pinned, host[2048] = {}, more[64] = {};
  int values[4] = {};
  size_t bytes = 0;
  cudaMalloc(&device, 1000);
  cudaMalloc(&second, 1000);
  cudaMallocHost(&pinned, 1000);
  SHOW(cudaMemcpy(device, host, 1001, kIn));
  SHOW(cudaMemcpy(host, device + 996, 8, kOut));
  SHOW(cudaMemcpy(nullptr, nullptr, 0, kIn));
  SHOW(cudaMemcpy(nullptr, host, 4, kIn));
  SHOW(cudaMemcpy(device, nullptr, 4, kIn));
  SHOW(cudaMemcpy(device, host, 4, (cudaMemcpyKind)7));
  SHOW(cudaMemcpy(device, host, 4, kOut));
  SHOW(cudaMemcpy(host, device, 4, kIn));
  SHOW(cudaMemcpy(device, host, 4, kAcross));
  SHOW(cudaMemcpy(host, device, 4, kAcross));
  SHOW(cudaMemcpy(device, second, 4, kIn));
  SHOW(cudaMemcpy(device, second, 4, kOut));
  SHOW(cudaMemcpy(device, host, 4, cudaMemcpyHostToHost));
  SHOW(cudaMemcpy(more, host, 4, kIn));
  SHOW(cudaMemcpy(more, host, 4, kOut));
  SHOW(cudaMemcpy(pinned, device, 4, kIn));
  SHOW(cudaMemcpy(device, pinned, 4, kAcross));
  SHOW(cudaMemset(device, 1, 1001));
  SHOW(cudaMemset(host, 1, 4));
  SHOW(cudaMemset(pinned, 0x107, 4));
  VALUE(pinned[3]);
  SHOW(cudaMemset(nullptr, 1, 0));
  SHOW(cudaMemcpy2D(device, 8, host, 16, 16, 2, kIn));
  SHOW(cudaMemcpy2D(device, 8, host, 16, 16, 1, kIn));
  SHOW(cudaMemcpy2D(device, 500, host, 16, 16, 3, kIn));
  SHOW(cudaMemset2D(device, 8, 0, 16, 2));
  SHOW(cudaMemcpyToSymbol(table, values, 20));
  SHOW(cudaMemcpyToSymbol(table, values, 8, 12));
  SHOW(cudaMemcpyToSymbol(table, values, 4, 0, kOut));
  SHOW(cudaMemcpyToSymbol(values, values, 4));
  SHOW(cudaMemcpyFromSymbol(values, table, 8, 8));
  VALUE(values[1]);
  SHOW(cudaGetSymbolSize(&bytes, weights));
  VALUE(bytes);
  void* address = nullptr;
  SHOW(cudaGetSymbolAddress(&address, table));
  SHOW(cudaFree(address));

  cudaPitchedPtr box;
  SHOW(cudaMalloc3D(&box, make_cudaExtent(8, 4, 4)));
  std::printf("pitch %zu, %zu by %zu\n", box.pitch, box.xsize, box.ysize);
  SHOW(cudaMemset3D(box, 9, make_cudaExtent(8, 4, 4)));
  for (int i = 0; i < 128; ++i)
    host[i] = i;
  cudaMemcpy3DParms in = {};
  in.srcPtr = make_cudaPitchedPtr(host, 8, 8, 4);
  in.srcPos = make_cudaPos(1, 1, 1);
  in.dstPtr = box;
  in.dstPos = make_cudaPos(2, 0, 1);
  in.extent = make_cudaExtent(3, 2, 2);
  in.kind = kIn;
  SHOW(cudaMemcpy3D(&in));
  cudaMemcpy2D(host, 8, box.ptr, box.pitch, 8, 16, kOut);
  for (int i = 64; i < 88; ++i)
    std::printf(i == 87 ? "%d\n" : "%d ", host[i]);
  in.extent = make_cudaExtent(9, 2, 2);
  SHOW(cudaMemcpy3D(&in));
  in.extent = make_cudaExtent(3, 5, 2);
  SHOW(cudaMemcpy3D(&in));
}

void functions() {
  cudaFuncAttributes a;
  int blocks = -1;
  size_t bytes = 0;
  SHOW(cudaFuncGetAttributes(&a, tiled));
  std::printf(
      "shared %zu, constant %zu, local %zu, threads %d, PTX %d, binary %d, dynamic %d, carve-out "
      "%d\n",
      a.sharedSizeBytes, a.constSizeBytes, a.localSizeBytes, a.maxThreadsPerBlock, a.ptxVersion,
      a.binaryVersion, a.maxDynamicSharedSizeBytes, a.preferredShmemCarveout);
  SHOW(cudaFuncGetAttributes(&a, (const void*)show));
  SHOW(cudaLaunchKernel((const void*)show, 1, 1, nullptr, 0, 0));
  SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
  SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributeMaxDynamicSharedMemorySize, -1));
  SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributeMaxDynamicSharedMemorySize, 232448));
  for (int threads : {0, 128, 256, 2048}) {
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, tiled, threads, 0));
    VALUE(blocks);
  }
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, tiled, 128, 60000));
  VALUE(blocks);
  for (int wanted : {1, 8, 16}) {
    SHOW(cudaOccupancyAvailableDynamicSMemPerBlock(&bytes, tiled, wanted, 128));
    VALUE(bytes);
  }
  SHOW(cudaOccupancyAvailableDynamicSMemPerBlock(&bytes, tiled, 17, 128));
  SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributePreferredSharedMemoryCarveout, 10));
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, tiled, 128, 4000));
  VALUE(blocks);
}

void streams() {
  cudaStream_t blocking, apart;
  cudaEvent_t start, end, untimed;
  int *flag, *device, host[32] = {5}, priority = 9, seen = -1;
  unsigned flags = 9;
  float ms = 0;
  SHOW(cudaStreamCreateWithFlags(&blocking, 8));
  SHOW(cudaStreamCreateWithPriority(&apart, cudaStreamNonBlocking, -100));
  cudaStreamGetPriority(apart, &priority);
  cudaStreamGetFlags(apart, &flags);
  VALUE(priority);
  VALUE(flags);
  SHOW(cudaStreamDestroy(0));
  SHOW(cudaEventCreateWithFlags(&start, 64));
  SHOW(cudaEventCreateWithFlags(&start, cudaEventInterprocess));
  SHOW(cudaEventRecord(nullptr));
  SHOW(cudaLaunchHostFunc(0, nullptr, nullptr));
  cudaStreamCreate(&blocking);
  cudaEventCreate(&start);
  cudaEventCreate(&end);
  cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
  SHOW(cudaEventQuery(start));
  SHOW(cudaEventSynchronize(start));
  SHOW(cudaStreamWaitEvent(apart, start));
  cudaMallocHost(&flag, 4);
  cudaMalloc(&device, sizeof host);
  // A kernel's first launch loads it, which waits for the kernels that are running.
  raise_flag<<<1, 1>>>(flag);
  add<<<1, 32>>>(device, 0);
  cudaEventRecord(start);
  cudaEventRecord(untimed);
  cudaDeviceSynchronize();
  SHOW(cudaEventElapsedTime(&ms, start, untimed));

  *flag = 0;
  wait_for<<<1, 1, 0, blocking>>>(flag);
  cudaEventRecord(end, blocking);
  SHOW(cudaStreamQuery(blocking));
  SHOW(cudaStreamQuery(0));
  SHOW(cudaStreamQuery(apart));
  SHOW(cudaEventQuery(end));
  SHOW(cudaEventElapsedTime(&ms, start, end));
  cudaMemcpyAsync(device, host, sizeof host, kIn, blocking);
  host[0] = 100;
  add<<<1, 32>>>(device, 2);
  raise_flag<<<1, 1, 0, apart>>>(flag);
  cudaMemcpyAsync(host, device, sizeof host, kOut, blocking);
  VALUE(host[0]);
  cudaStreamAddCallback(blocking, tell, &seen, 0);
  SHOW(cudaStreamSynchronize(blocking));
  VALUE(seen);
  SHOW(cudaEventElapsedTime(&ms, end, start));
  VALUE(ms < 0);

  say<<<1, 1>>>(1);
  std::puts("launched");
  cudaMemcpy(host, device, 4, kOut);
  std::puts("copied");
  say<<<1, 1>>>(2);
  cudaEventRecord(end);
  cudaEventSynchronize(end);
  std::puts("waited for the event");
  say<<<1, 1>>>(3);
  cudaFree(device);
  std::puts("freed");
  cudaDeviceSynchronize();
}

void reset_and_fault() {
  int *device, value = 50, seen = -1;
  size_t limit = 0;
  cudaStream_t stream;
  cudaEvent_t event;
  cudaPointerAttributes at;
  cudaDeviceProp prop;
  cudaMalloc(&device, 4);
  cudaMemcpyToSymbol(table, &value, 4);
  SHOW(cudaDeviceReset());
  SHOW(cudaFree(device));
  cudaMemcpyFromSymbol(&value, table, 4);
  cudaDeviceGetLimit(&limit, cudaLimitStackSize);
  VALUE(value);
  VALUE(limit);

  cudaMalloc(&device, 4);
  cudaStreamCreate(&stream);
  cudaEventCreate(&event);
  stop<<<1, 1>>>();
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaPeekAtLastError());
  SHOW(cudaGetDeviceCount(&value));
  SHOW(cudaGetDevice(&value));
  SHOW(cudaSetDevice(0));
  SHOW(cudaGetDeviceProperties(&prop, 0));
  SHOW(cudaPointerGetAttributes(&at, device));
  SHOW(cudaStreamQuery(stream));
  SHOW(cudaStreamAddCallback(stream, tell, &seen, 0));
  SHOW(cudaEventRecord(event));
  SHOW(cudaEventDestroy(event));
  SHOW(cudaStreamDestroy(stream));
  SHOW(cudaFree(device));
  SHOW(cudaDeviceReset());
}

int main() {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  devices();
  allocations();
  copies();
  functions();
  streams();
  reset_and_fault();
}
