// Kernels whose needs follow from their source.

__constant__ float table[100];

extern "C" __global__ void plain(float* data) { data[threadIdx.x] = table[threadIdx.x]; }

extern "C" __global__ void tiled(float* data) {
  __shared__ float tile[256];
  tile[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = tile[threadIdx.x ^ 1];
}

extern "C" __global__ void dynamic(float* data) {
  extern __shared__ float buffer[];
  buffer[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = buffer[threadIdx.x ^ 1];
}

// An array that is indexed at run time cannot stay in registers.
__device__ __noinline__ float pick(const float* data, int index) {
  float copy[32];
  for (int i = 0; i < 32; ++i) {
    copy[i] = data[i];
  }
  return copy[index];
}

extern "C" __global__ void calling(float* data, int index) { data[0] = pick(data, index); }

// Holds 64 values at once, but two blocks of 1,024 threads leave each thread 32 registers.
extern "C" __global__ void __launch_bounds__(1024, 2) crowded(volatile float* data) {
  float values[64];
#pragma unroll
  for (int i = 0; i < 64; ++i) {
    values[i] = data[i];
  }
#pragma unroll
  for (int i = 0; i < 64; ++i) {
    data[i] = values[63 - i];
  }
}
