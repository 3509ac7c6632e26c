
int main() {
  constexpr int kCount = 64 * 256;
  float* x;
  float* y;
  cudaMalloc(&x, kCount * sizeof(float));
  cudaMalloc(&y, kCount * sizeof(float));
  cudaMemset(x, 0, kCount * sizeof(float));
  cudaMemset(y, 0, kCount * sizeof(float));
  saxpy<<<64, 256>>>(kCount, 2, x, y);
  return cudaDeviceSynchronize();
}
