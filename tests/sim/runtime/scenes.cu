// Small programs in one, chosen by the first argument. runtime_test.cpp says what each must do.
#include <cuda_runtime.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cfenv>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <vector>

extern "C" cudaError_t cudaMemsetAsync_ptsz(void*, int, size_t, cudaStream_t);
extern "C" cudaError_t cudaStreamSynchronize_ptsz(cudaStream_t);

__device__ int total;
__global__ void count() { atomicAdd(&total, 1); }
__global__ void reverse(int* values) {
  __shared__ int tile[64];
  tile[threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  values[threadIdx.x] = tile[63 - threadIdx.x];
}
__global__ void wait_for(volatile int* flag) {
  while (*flag == 0) {
  }
}
__global__ void greet() { printf("hello\n"); }
__global__ void divide(float* value) { *value = 1 / *value; }
__global__ void poke(int* pointer) { *pointer = 1; }

void show(cudaError_t status) { std::printf("%s\n", cudaGetErrorName(status)); }

int read_total() {
  int value = -1;
  cudaMemcpyFromSymbol(&value, total, sizeof value);
  return value;
}

int* device_ints(size_t count) {
  int* values = nullptr;
  cudaMalloc(&values, count * sizeof(int));
  cudaMemset(values, 0, count * sizeof(int));
  return values;
}

void record() {
  int host[64] = {}, *pinned, *device = device_ints(64);
  cudaEvent_t start, end;
  float milliseconds = 0;
  cudaMallocHost(&pinned, sizeof host);
  cudaEventCreate(&start);
  cudaEventCreate(&end);
  cudaMemcpy(device, host, sizeof host, cudaMemcpyHostToDevice);
  cudaEventRecord(start);
  reverse<<<1, 64>>>(device);
  cudaEventRecord(end);
  cudaMemcpy(pinned, device, 8, cudaMemcpyDeviceToHost);
  cudaEventElapsedTime(&milliseconds, start, end);
  std::printf("time passed: %d\n", milliseconds > 0);
}

void threads() {
  std::vector<std::thread> all;
  for (int i = 0; i < 4; ++i) {
    all.emplace_back([] {
      for (int launch = 0; launch < 2500; ++launch) {
        count<<<1, 1, 0, cudaStreamPerThread>>>();
      }
      cudaStreamSynchronize(cudaStreamPerThread);
    });
  }
  for (std::thread& one : all) {
    one.join();
  }
  std::printf("%d\n", read_total());
}

void per_thread() {
  int* flag = device_ints(1);
  cudaStream_t blocking;
  cudaStreamCreate(&blocking);
  wait_for<<<1, 1, 0, blocking>>>(flag);
  show(cudaStreamQuery(nullptr));
  cudaMemsetAsync_ptsz(flag, 1, sizeof(int), nullptr);
  show(cudaStreamSynchronize_ptsz(nullptr));
  show(cudaDeviceSynchronize());
}

void host_releases() {
  int* flag;
  cudaMallocHost(&flag, sizeof(int));
  *flag = 0;
  wait_for<<<1, 1>>>(flag);
  std::thread other([&] {
    usleep(100'000);
    *static_cast<volatile int*>(flag) = 1;
  });
  show(cudaDeviceSynchronize());
  other.join();
}

void deadlock() {
  std::puts("before");
  wait_for<<<1, 1>>>(device_ints(1));
  cudaDeviceSynchronize();
  std::puts("after");
}

void left_queued() {
  greet<<<1, 1>>>();
  std::exit(0);
}

void left_stuck() { wait_for<<<1, 1>>>(device_ints(1)); }

struct Late {
  bool armed = false;
  ~Late() {
    if (armed) {
      show(cudaFree(device_ints(1)));
    }
  }
} late;

void destructor() { late.armed = device_ints(1) != nullptr; }

void forks() {
  for (int round = 0; round < 2; ++round) {
    std::fflush(stdout);
    if (fork() == 0) {
      count<<<1, 1>>>();
      show(cudaDeviceSynchronize());
      std::exit(0);
    }
    wait(nullptr);
    count<<<1, 1>>>();
  }
  std::printf("%d\n", read_total());
}

void rounding() {
  std::fesetround(FE_TOWARDZERO);
  float* value;
  cudaMallocManaged(&value, sizeof(float));
  *value = 3;
  divide<<<1, 1>>>(value);
  cudaDeviceSynchronize();
  std::printf("%a %d\n", *value, std::fegetround() == FE_TOWARDZERO);
}

void callbacks() {
  cudaLaunchHostFunc(
      nullptr, [](void*) { show(cudaDeviceSynchronize()); }, nullptr);
  poke<<<1, 1>>>(nullptr);
  cudaLaunchHostFunc(
      nullptr, [](void*) { std::puts("skipped"); }, nullptr);
  cudaStreamAddCallback(
      nullptr, [](cudaStream_t, cudaError_t status, void*) { show(status); }, nullptr, 0);
  cudaDeviceSynchronize();
}

void stale_handles() {
  cudaStream_t stream;
  cudaEvent_t event;
  cudaStreamCreate(&stream);
  cudaEventCreate(&event);
  cudaStreamDestroy(stream);
  cudaEventDestroy(event);
  show(cudaStreamSynchronize(stream));
  show(cudaEventRecord(event));
}

void host_reads() { std::printf("%d\n", device_ints(4)[2]); }

void own_handler() {
  std::signal(SIGSEGV, [](int) { _exit(7); });
  host_reads();
}

void unsupported() {
  show(cudaIpcCloseMemHandle(nullptr));
  show(cudaGetLastError());
}

int main(int, char** argv) {
#define SCENE(name) \
  { #name, name }
  const struct {
    const char* name;
    void (*play)();
  } scenes[] = {SCENE(record),     SCENE(threads),     SCENE(per_thread), SCENE(host_releases),
                SCENE(deadlock),   SCENE(left_queued), SCENE(left_stuck), SCENE(destructor),
                SCENE(forks),      SCENE(rounding),    SCENE(callbacks),  SCENE(stale_handles),
                SCENE(host_reads), SCENE(own_handler), SCENE(unsupported)};
  for (const auto& scene : scenes) {
    if (std::strcmp(scene.name, argv[1]) == 0) {
      scene.play();
      return 0;
    }
  }
  return 2;
}
