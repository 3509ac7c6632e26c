// Kernels whose pictures can be worked out by hand. The tests find lines by the comments.
__global__ void two_paths(volatile int* out) {
  int t = threadIdx.x;
  if (t % 32 < 12) {  // branch
    out[t] = 1;       // few
    out[t + 64] = out[t + 128] * 3;
    out[t + 128] = out[t + 192] + t;
  } else {
    atomicAdd(const_cast<int*>(out) + t, 2);  // many
    atomicMax(const_cast<int*>(out) + t + 64, t);
  }
  out[t + 256] = t;  // together
}

__global__ void selects(const float* in, float* out) {
  int t = threadIdx.x;
  float x = in[t];
  out[t] = t % 2 == 0 ? x + 1 : x * 3;  // select
}

__global__ void sectors(const float* in, float* out, int* counters) {
  int t = threadIdx.x;
  float sum = in[t];                             // contiguous
  sum += in[t + 257];                            // misaligned
  sum += in[t * 20 + 512];                       // strided
  sum += in[t * 1024 + 4096];                    // far apart
  sum += in[blockIdx.x == 2 ? t * 8 : t + 128];  // sometimes strided
  out[t] = sum;
  atomicAdd(&counters[t % 2], t);  // contended
}

__global__ void banks(float* out) {
  __shared__ volatile float words[1024];
  __shared__ volatile double wide[64];
  int t = threadIdx.x;
  words[t] = 1;       // own bank
  words[t * 2] = 2;   // two to a bank
  words[t * 32] = 3;  // one bank
  wide[t * 2] = 4;    // wide
  __syncthreads();
  float first = words[0];  // broadcast
  out[t] = first;
}

__constant__ float table[4] = {1, 2, 3, 4};

__global__ void other_spaces(float* out) {
  int t = threadIdx.x;
  volatile double own[2];
  own[t % 2] = table[t % 4];  // local and constant
  out[t] = own[t % 2];
}

__global__ void long_loop(volatile int* out, int rounds) {
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
    out[threadIdx.x] = round;
  }
}

__global__ void shaped() {}

int main() {
  float* floats = nullptr;
  int* ints = nullptr;
  cudaMalloc(&floats, 65536 * sizeof(float));
  cudaMalloc(&ints, 1024 * sizeof(int));
  cudaMemset(floats, 0, 65536 * sizeof(float));
  cudaMemset(ints, 0, 1024 * sizeof(int));
  two_paths<<<1, 40>>>(ints);
  selects<<<1, 32>>>(floats, floats);
  sectors<<<4, 32>>>(floats, floats + 49152, ints);
  banks<<<1, 32>>>(floats);
  other_spaces<<<1, 32>>>(floats);
  long_loop<<<1, 32>>>(ints, 3000);
  shaped<<<dim3(100, 30), dim3(10, 5, 2)>>>();
  return cudaDeviceSynchronize();
}
