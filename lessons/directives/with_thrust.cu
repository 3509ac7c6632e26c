// saxpy with Thrust, for `warpsim learn directives`.
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/transform.h>

#include <cstdio>
#include <vector>

void run(int n, float a, const float* x, float* y) {
  thrust::device_vector<float> device_x(x, x + n);
  thrust::device_vector<float> device_y(y, y + n);
  thrust::transform(device_x.begin(), device_x.end(), device_y.begin(), device_y.begin(),
                    [a] __device__(float x, float y) { return a * x + y; });
  thrust::copy(device_y.begin(), device_y.end(), y);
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
