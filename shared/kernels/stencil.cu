// Each output is the sum of RADIUS inputs to the left, the one in the middle, and RADIUS to the
// right. The input has RADIUS extra elements at either end.
#ifndef RADIUS
#define RADIUS 3
#endif

namespace filters {

__global__ void stencil(int n, const int* in, int* out) {
  // The launch gives this array its size.
  extern __shared__ int window[];
  int first = blockIdx.x * blockDim.x;
  int t = threadIdx.x;

  // Together, the block's threads fetch all that any of them needs.
  for (int j = t; j < blockDim.x + 2 * RADIUS && first + j < n + 2 * RADIUS; j += blockDim.x) {
    window[j] = in[first + j];
  }
  __syncthreads();

  if (first + t < n) {
    int sum = 0;
    for (int j = 0; j <= 2 * RADIUS; ++j) {
      sum += window[t + j];
    }
    out[first + t] = sum;
  }
}

}  // namespace filters
