// What the runtime answers: errors, limits, streams, events, pinned, pitched and managed memory,
// device printf.
#include "kit.h"

#define SHOW(call) std::printf("%s = %s\n", #call, cudaGetErrorName(call))
#define LAUNCH(...)                                                               \
  do {                                                                            \
    __VA_ARGS__;                                                                  \
    std::printf("%s = %s\n", #__VA_ARGS__, cudaGetErrorName(cudaGetLastError())); \
  } while (0)

__global__ void bump(int* v, int by) { v[thread_id()] += by; }
__global__ void idle() {}
__global__ void __launch_bounds__(128) bounded() {}
__managed__ int managed_total;
__global__ void tally(const int* v) { atomicAdd(&managed_total, v[thread_id()]); }
struct Mixed {
  char c;
  double d;
  short s[3];
};
__global__ void speak(Mixed m, bool flag) {
  printf("device: %d %5.2f %s %c %llx %hd %e %u%%\n", flag, m.d, "text", m.c, 1ull << 40, m.s[2],
         1e-7f, blockDim.x);
}
__global__ void wild(int* p) { p[1 << 28] = 1; }
void CUDART_CB note(void* text) { std::puts(static_cast<const char*>(text)); }

int main() {
  cudaDeviceProp p;
  SHOW(cudaGetDeviceProperties(&p, 0));
  std::printf("capability %d.%d, %d SMs, warp %d, %d threads a block, %d an SM, %d blocks an SM\n",
              p.major, p.minor, p.multiProcessorCount, p.warpSize, p.maxThreadsPerBlock,
              p.maxThreadsPerMultiProcessor, p.maxBlocksPerMultiProcessor);
  std::printf(
      "shared %zu, opt-in %zu, an SM %zu, reserved %zu, constant %zu, registers %d, L2 %d\n",
      p.sharedMemPerBlock, p.sharedMemPerBlockOptin, p.sharedMemPerMultiprocessor,
      p.reservedSharedMemPerBlock, p.totalConstMem, p.regsPerBlock, p.l2CacheSize);
  SHOW(cudaSetDevice(9));
  SHOW(cudaPeekAtLastError());
  SHOW(cudaGetLastError());
  SHOW(cudaGetLastError());

  LAUNCH(idle<<<1, 1024>>>());
  LAUNCH(idle<<<1, 2048>>>());
  LAUNCH(idle<<<1, dim3(512, 512)>>>());
  LAUNCH(idle<<<1, dim3(1, 1, 65)>>>());
  LAUNCH(idle<<<0, 32>>>());
  LAUNCH(idle<<<dim3(1, 65536), 1>>>());
  LAUNCH(idle<<<1, 32, 49153>>>());
  SHOW(cudaFuncSetAttribute(idle, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000));
  LAUNCH(idle<<<1, 32, 100000>>>());
  SHOW(cudaFuncSetAttribute(idle, cudaFuncAttributeMaxDynamicSharedMemorySize, 300000));
  cudaGetLastError();
  LAUNCH(bounded<<<1, 256>>>());
  for (int block : {32, 100, 256, 1024})
    for (size_t shared : {0, 10000, 49152}) {
      int blocks = 0;
      CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, bump, block, shared));
      std::printf("block %d, shared %zu = %d blocks an SM\n", block, shared, blocks);
    }

  int *device = nullptr, *pinned = nullptr, *managed = nullptr, host[64] = {};
  SHOW(cudaMalloc(&device, size_t(1) << 42));
  SHOW(cudaMalloc(&device, 0));
  SHOW(cudaFree(nullptr));
  SHOW(cudaFree(host));
  SHOW(cudaMalloc(&device, sizeof host));
  std::printf("address modulo 256 = %d\n", int(uintptr_t(device) % 256));
  SHOW(cudaMemcpy(device, host, 1 << 30, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device, host, sizeof host, cudaMemcpyDefault));
  cudaGetLastError();
  SHOW(cudaMallocHost(&pinned, sizeof host));
  SHOW(cudaMallocManaged(&managed, sizeof host));
  for (const void* pointer : {(void*)host, (void*)pinned, (void*)device, (void*)managed}) {
    cudaPointerAttributes a;
    CHECK(cudaPointerGetAttributes(&a, pointer));
    std::printf("memory type = %d\n", a.type);
  }

  cudaStream_t first, second;
  cudaEvent_t start, done;
  float ms = -1;
  CHECK(cudaStreamCreate(&first));
  CHECK(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreate(&done));
  SHOW(cudaEventElapsedTime(&ms, start, done));
  cudaGetLastError();
  for (int i = 0; i < 64; ++i)
    pinned[i] = managed[i] = i;
  CHECK(cudaEventRecord(start, first));
  CHECK(cudaMemcpyAsync(device, pinned, sizeof host, cudaMemcpyHostToDevice, first));
  bump<<<2, 32, 0, first>>>(device, 5);
  CHECK(cudaEventRecord(done, first));
  CHECK(cudaStreamWaitEvent(second, done));
  bump<<<2, 32, 0, second>>>(device, 7);
  CHECK(cudaMemcpyAsync(pinned, device, sizeof host, cudaMemcpyDeviceToHost, second));
  CHECK(cudaLaunchHostFunc(second, note, (void*)"host function ran"));
  CHECK(cudaStreamSynchronize(second));
  CHECK(cudaEventElapsedTime(&ms, start, done));
  std::printf("pinned[63] = %d, time passed = %d\n", pinned[63], ms > 0);
  bump<<<2, 32>>>(pinned, 1);
  bump<<<2, 32>>>(managed, 2);
  tally<<<2, 32>>>(managed);
  CHECK(cudaDeviceSynchronize());
  std::printf("pinned[0] = %d, managed[1] = %d, total = %d\n", pinned[0], managed[1],
              managed_total);

  size_t pitch = 0;
  int* image = nullptr;
  CHECK(cudaMallocPitch(&image, &pitch, 8 * sizeof(int), 8));
  CHECK(cudaMemcpy2D(image, pitch, pinned, 32, 32, 8, cudaMemcpyHostToDevice));
  CHECK(cudaMemcpy2D(host, 16, image, pitch, 16, 8, cudaMemcpyDeviceToHost));
  std::printf("pitch = %zu, host[5] = %d\n", pitch, host[5]);

  speak<<<1, 1>>>(Mixed{'q', 2.718, {1, 2, -3}}, true);
  CHECK(cudaDeviceSynchronize());

  LAUNCH(wild<<<1, 1>>>(nullptr));
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaGetLastError());
  SHOW(cudaMalloc(&device, 4));
}
