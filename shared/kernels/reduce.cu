// Sums an array. Each block halves its numbers until one is left, and adds that to the total.
// The block's size has to be a power of two.
__global__ void reduce(int n, const int* in, int* total) {
  extern __shared__ int sums[];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int t = threadIdx.x;

  sums[t] = i < n ? in[i] : 0;
  __syncthreads();
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    if (t < half) {
      sums[t] += sums[t + half];
    }
    __syncthreads();
  }
  if (t == 0) {
    atomicAdd(total, sums[0]);
  }
}
