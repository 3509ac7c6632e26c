// Dynamic parallelism: kernels that launch kernels. It is built with -rdc=true.
#include "kit.h"

__global__ void add(int* values, int by) { values[thread_id()] += by; }
__global__ void twice(int* values) { values[thread_id()] *= 2; }

// Each level halves its part, and gives the halves to two streams.
__global__ void split(int* values, int count, int level) {
  for (int i = 0; i < count; ++i)
    values[i] = values[i] * 3 + level;
  for (int half = 0; half < 2 && count > 8; ++half) {
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    split<<<1, 1, 0, stream>>>(values + half * count / 2, count / 2, level + half + 1);
    cudaStreamDestroy(stream);
  }
}

__global__ void in_order(int* values) {
  twice<<<2, 32, 0, cudaStreamTailLaunch>>>(values);
  split<<<1, 1>>>(values, 64, 0);
  add<<<1, 64>>>(values, 5);
}

__global__ void with_memory(int* values, int* errors) {
  int* copy = nullptr;
  errors[0] = cudaMalloc(&copy, 32 * sizeof(int));
  cudaMemcpyAsync(copy, values, 32 * sizeof(int), cudaMemcpyDeviceToDevice);
  add<<<1, 32>>>(copy, 1000);
  cudaMemcpyAsync(values + 32, copy, 32 * sizeof(int), cudaMemcpyDeviceToDevice);
  cudaMemsetAsync(values, 0, 8);
  add<<<1, 2048>>>(values, 1);
  errors[1] = cudaPeekAtLastError();
  errors[2] = cudaGetLastError();
  errors[3] = cudaGetLastError();
  printf("a block that is too large = %s\n", cudaGetErrorName(cudaError_t(errors[2])));
}

int main() {
  Buffer<int> values(draw<int>(64, 100, 1)), errors(4);
  in_order<<<1, 1>>>(values);
  exact("in_order", values);
  with_memory<<<1, 1>>>(values, errors);
  CHECK(cudaDeviceSynchronize());
  exact("with_memory", values);
  for (int error : errors.host())
    std::printf("error = %d\n", error);
}
