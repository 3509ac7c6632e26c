// Counts how often each byte occurs. Two threads may count the same byte at once, and with a plain
// += one of them would be lost, so the additions are atomic.
constexpr int kBins = 256;

__global__ void histogram(int n, const unsigned char* bytes, unsigned* counts) {
  // A block first counts for itself, where an atomic is cheap.
  __shared__ unsigned own[kBins];
  for (int bin = threadIdx.x; bin < kBins; bin += blockDim.x) {
    own[bin] = 0;
  }
  __syncthreads();

  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    atomicAdd(&own[bytes[i]], 1);
  }
  __syncthreads();

  for (int bin = threadIdx.x; bin < kBins; bin += blockDim.x) {
    atomicAdd(&counts[bin], own[bin]);
  }
}
