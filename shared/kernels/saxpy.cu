// y = a * x + y, with one thread for each element.
__global__ void saxpy(int n, float a, const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  // The last block usually has more threads than there are elements left.
  if (i < n) {
    y[i] = a * x[i] + y[i];
  }
}
