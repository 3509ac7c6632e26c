// saxpy in CUDA C++, for `warpsim learn directives`.
#include <cstdio>
#include <vector>

__global__ void saxpy(int n, float a, const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    y[i] = a * x[i] + y[i];
  }
}

void run(int n, float a, const float* x, float* y) {
  size_t bytes = n * sizeof(float);
  float* device_x;
  float* device_y;
  cudaMalloc(&device_x, bytes);
  cudaMalloc(&device_y, bytes);
  cudaMemcpy(device_x, x, bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(device_y, y, bytes, cudaMemcpyHostToDevice);
  saxpy<<<(n + 255) / 256, 256>>>(n, a, device_x, device_y);
  cudaMemcpy(y, device_y, bytes, cudaMemcpyDeviceToHost);
  cudaFree(device_x);
  cudaFree(device_y);
}

int main() {
  constexpr int kCount = 262144;
  std::vector<float> x(kCount);
  std::vector<float> y(kCount, 1);
  for (int i = 0; i < kCount; ++i) {
    x[i] = i % 100;
  }
  run(kCount, 2, x.data(), y.data());
  double sum = 0;
  for (float value : y) {
    sum += value;
  }
  printf("y adds up to %.0f.\n", sum);
}
