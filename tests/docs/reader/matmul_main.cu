
int main() {
  constexpr int kSide = 256;
  float* matrices;
  cudaMalloc(&matrices, 2 * kSide * kSide * sizeof(float));
  matmul<<<dim3(kSide / 16, kSide / 16), dim3(16, 16)>>>(kSide, matrices, matrices,
                                                         matrices + kSide * kSide);
  return cudaDeviceSynchronize();
}
