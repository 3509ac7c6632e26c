// More kinds of kernel that the time model was developed with: special functions, division,
// scans, sorting, local arrays, constant memory, and uneven work.
#include "../programs/kit.h"

__constant__ float taps[32];

__global__ void option_price(float* call, const float* stock, const float* years) {
  const int i = thread_id();
  const float s = stock[i] + 1;
  const float t = years[i] + 1;
  const float d = (logf(s / 9) + 0.07F * t) / (0.3F * sqrtf(t));
  call[i] = s * normcdff(d) - 9 * expf(-0.02F * t) * normcdff(d - 0.3F * sqrtf(t));
}

__global__ void fast_waves(float* out, int rounds) {
  float v = threadIdx.x;
  for (int r = 0; r < rounds; ++r)
    v = __sinf(v) + __expf(-v * v);
  out[thread_id()] = v;
}

__global__ void remainders(int* out, int modulus, int rounds) {
  unsigned v = thread_id();
  for (int r = 0; r < rounds; ++r)
    v = (v * 31 + r) % (modulus + r);
  out[thread_id()] = v;
}

__global__ void xorshift(int* out, int rounds) {
  unsigned v = thread_id() + 1;
  for (int r = 0; r < rounds; ++r) {
    v ^= v << 13;
    v ^= v >> 17;
    v ^= v << 5;
  }
  out[thread_id()] = v;
}

__global__ void double_roots(float* out, int rounds) {
  double v = threadIdx.x + 2;
  for (int r = 0; r < rounds; ++r)
    v = sqrt(v) + 7 / v;
  out[thread_id()] = v;
}

__global__ void block_scan(int* out, const int* in) {
  __shared__ int sums[2][256];
  int side = 0;
  sums[0][threadIdx.x] = in[thread_id()];
  __syncthreads();
  for (int step = 1; step < 256; step *= 2, side ^= 1) {
    sums[side ^ 1][threadIdx.x] =
        sums[side][threadIdx.x] + (threadIdx.x >= step ? sums[side][threadIdx.x - step] : 0);
    __syncthreads();
  }
  out[thread_id()] = sums[side][threadIdx.x];
}

__global__ void bitonic(int* out, const int* in) {
  __shared__ int keys[512];
  const unsigned t = threadIdx.x;
  keys[t] = in[thread_id()];
  __syncthreads();
  for (unsigned size = 2; size <= blockDim.x; size *= 2) {
    for (unsigned gap = size / 2; gap > 0; gap /= 2) {
      const unsigned other = t ^ gap;
      if (other > t && (keys[t] > keys[other]) == ((t & size) == 0)) {
        const int held = keys[t];
        keys[t] = keys[other];
        keys[other] = held;
      }
      __syncthreads();
    }
  }
  out[thread_id()] = keys[t];
}

__global__ void filter(float* out, const float* in) {
  float sum = 0;
  for (int k = 0; k < 32; ++k)
    sum += taps[k] * in[thread_id() + k];
  out[thread_id()] = sum;
}

__global__ void row_sums(float* out, const float* in, int width) {
  float sum = 0;
  for (int k = 0; k < width; ++k)
    sum += in[thread_id() * width + k];
  out[thread_id()] = sum;
}

__global__ void column_sums(float* out, const float* in, int height) {
  float sum = 0;
  for (int k = 0; k < height; ++k)
    sum += in[k * gridDim.x * blockDim.x + thread_id()];
  out[thread_id()] = sum;
}

__global__ void binary_search(int* out, const float* sorted, const int* wanted, int n) {
  int low = 0;
  const int key = wanted[thread_id()];
  for (int half = n / 2; half > 0; half /= 2) {
    if (low + half + sorted[low + half] <= key)
      low += half;
  }
  out[thread_id()] = low;
}

__global__ void escape_time(int* out, int side) {
  const float cx = -2 + 3.0F * (thread_id() % side) / side;
  const float cy = -1.5F + 3.0F * (thread_id() / side) / side;
  float x = 0;
  float y = 0;
  int round = 0;
  for (; round < 256 && x * x + y * y < 4; ++round) {
    const float next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
  }
  out[thread_id()] = round;
}

__global__ void private_counts(int* out, const int* in, int rounds) {
  int counts[32] = {};
  for (int r = 0; r < rounds; ++r)
    ++counts[in[r * 4096 + thread_id() % 4096] & 31];
  out[thread_id()] = counts[threadIdx.x & 31];
}

__global__ void scatter(float* out, const int* to) { out[to[thread_id()]] = 1; }

__global__ void scatter_add(float* out, const int* to) { atomicAdd(&out[to[thread_id()]], 1.0F); }

__global__ void one_float_sum(float* out, const float* in) { atomicAdd(out, in[thread_id()]); }

__global__ void compact(int* out, int* count, const int* in) {
  if (in[thread_id()] % 4 == 0)
    out[atomicAdd(count, 1)] = thread_id();
}

__global__ void copy_quads(float4* out, const float4* in) { out[thread_id()] = in[thread_id()]; }

__global__ void grey(unsigned char* out, const unsigned char* in) {
  const int i = thread_id();
  out[i] = (77 * in[3 * i] + 150 * in[3 * i + 1] + 29 * in[3 * i + 2]) >> 8;
}

int main() {
  const int n = 1 << 22;
  Buffer<float> x(draw<float>(2 * n, 16, 1));
  Buffer<float> y(2 * n);
  Buffer<int> ints(draw<int>(n, n, 2));
  Buffer<int> out(n);
  Buffer<int> count(1);
  option_price<<<n / 256, 256>>>(y, x, x + n);
  fast_waves<<<2048, 256>>>(y, 64);
  remainders<<<2048, 256>>>(out, 1000003, 64);
  xorshift<<<2048, 256>>>(out, 256);
  double_roots<<<1024, 256>>>(y, 32);
  block_scan<<<n / 256, 256>>>(out, ints);
  bitonic<<<2048, 512>>>(out, ints);
  filter<<<n / 512, 256>>>(y, x);
  row_sums<<<128, 128>>>(y, x, 512);
  column_sums<<<128, 128>>>(y, x, 512);
  binary_search<<<4096, 256>>>(out, x, ints, n);
  escape_time<<<4096, 256>>>(out, 1024);
  private_counts<<<1024, 256>>>(out, ints, 64);
  scatter<<<n / 256, 256>>>(y, ints);
  scatter_add<<<n / 256, 256>>>(y, ints);
  one_float_sum<<<1024, 256>>>(y, x);
  compact<<<n / 256, 256>>>(out, count, ints);
  copy_quads<<<n / 512, 256>>>(reinterpret_cast<float4*>(y.data),
                               reinterpret_cast<float4*>(x.data));
  grey<<<n / 256, 256>>>(reinterpret_cast<unsigned char*>(y.data),
                         reinterpret_cast<unsigned char*>(ints.data));
  CHECK(cudaDeviceSynchronize());
}
