// Picks every stride-th element, starting at offset.
__global__ void strided(int n, int stride, int offset, const float* in, float* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    out[i] = in[i * stride + offset];
  }
}
