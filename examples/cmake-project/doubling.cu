// Doubles every STRIDE-th number, and checks the result: doubling [STRIDE]
#include <cstdio>
#include <cstdlib>
#include <vector>

__global__ void double_each(int* numbers, int stride) {
  numbers[(blockIdx.x * blockDim.x + threadIdx.x) * stride] *= 2;
}

int main(int argc, char** argv) {
  const int threads = 1024;
  const int stride = argc > 1 ? std::atoi(argv[1]) : 1;
  std::vector<int> numbers(threads * stride, 21);
  const size_t bytes = numbers.size() * sizeof(int);

  int* on_gpu = nullptr;
  cudaMalloc(&on_gpu, bytes);
  cudaMemcpy(on_gpu, numbers.data(), bytes, cudaMemcpyHostToDevice);
  double_each<<<threads / 256, 256>>>(on_gpu, stride);
  cudaMemcpy(numbers.data(), on_gpu, bytes, cudaMemcpyDeviceToHost);
  cudaFree(on_gpu);

  for (int thread = 0; thread < threads; ++thread) {
    if (numbers[thread * stride] != 42) {
      std::printf("Thread %d has %d.\n", thread, numbers[thread * stride]);
      return 1;
    }
  }
  return 0;
}
