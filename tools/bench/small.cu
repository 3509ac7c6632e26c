// A small program, for timing `warpsim run` from start to end.

constexpr int kThreads = 256;

__global__ void square(int* out) { out[threadIdx.x] = threadIdx.x * threadIdx.x; }

int main() {
  int* out = nullptr;
  cudaMallocManaged(&out, kThreads * sizeof *out);
  square<<<1, kThreads>>>(out);
  return cudaDeviceSynchronize() == cudaSuccess && out[9] == 81 ? 0 : 1;
}
