// Reads an array in the order that a second array gives.
__global__ void gather(int n, const int* order, const float* in, float* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    out[i] = in[order[i]];
  }
}
