// Launches `add` in every way there is. Each launch adds 1 to each element, so a pass that was not
// undone shows in the sums. The argument chooses something harder to replay instead.
#include <cuda_runtime.h>

#include <cstdio>
#include <string>
#include <thread>

constexpr int kBlocks = 2;
constexpr int kThreads = 64;
constexpr int kBytes = kBlocks * kThreads * sizeof(int);

__global__ void add(int* values) { values[blockIdx.x * blockDim.x + threadIdx.x] += 1; }

__global__ void wait_for_host(volatile int* flag) {
  while (*flag == 0) {
  }
}

__global__ void greet() { printf("hello\n"); }

int* zeros() {
  int* values = nullptr;
  cudaMalloc(&values, kBytes);
  cudaMemset(values, 0, kBytes);
  return values;
}

void print_first(const int* values) {
  int first = 0;
  const cudaError_t status = cudaMemcpy(&first, values, sizeof first, cudaMemcpyDefault);
  std::printf("%d %s\n", first, cudaGetErrorName(status));
}

void launch_every_way(int* values) {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  add<<<kBlocks, kThreads>>>(values);

  cudaGraph_t graph;
  cudaGraphExec_t ready;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  add<<<1, kThreads, 0, stream>>>(values);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&ready, graph, 0);
  cudaGraphLaunch(ready, stream);

  const cudaLaunchConfig_t config{kBlocks, kThreads, 0, stream};
  cudaLaunchKernelEx(&config, add, values);
  void* arguments[] = {&values};
  cudaLaunchCooperativeKernel(add, kBlocks, kThreads, arguments);
  std::thread([=] { add<<<kBlocks, kThreads, 0, cudaStreamPerThread>>>(values); }).join();
  cudaDeviceSynchronize();
}

void share_with_host(int* values) {
  int* managed = nullptr;
  cudaMallocManaged(&managed, kBytes);
  managed[0] = 10;
  add<<<kBlocks, kThreads>>>(managed);
  print_first(managed);

  int* flag = nullptr;
  cudaMallocHost(&flag, sizeof *flag);
  *flag = 0;
  wait_for_host<<<1, 1>>>(flag);
  add<<<kBlocks, kThreads>>>(values);
  *flag = 1;
}

int main(int count, char** words) {
  const std::string mode = count > 1 ? words[1] : "";
  int* values = zeros();
  if (mode == "host") {
    share_with_host(values);
  } else if (mode == "fault") {
    add<<<kBlocks, kThreads>>>(nullptr);
  } else if (mode == "reset") {
    add<<<kBlocks, kThreads>>>(values);
    cudaDeviceReset();
    values = zeros();
    add<<<kBlocks, kThreads>>>(values);
  } else if (mode == "print") {
    greet<<<1, 1>>>();
    add<<<kBlocks, kThreads>>>(values);
  } else {
    launch_every_way(values);
  }
  print_first(values);
}
