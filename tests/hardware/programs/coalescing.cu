// Global-memory access patterns: strides, offsets, element widths, layouts, partial warps.
#include "kit.h"

__global__ void strided(float* out, const float* in, int stride) {
  int i = thread_id();
  out[i] = in[i * stride];
}
__global__ void scattered(float* out, const float* in, int stride) {
  int i = thread_id();
  out[i * stride] = in[i];
}
__global__ void shifted(float* out, const float* in, int offset) {
  int i = thread_id();
  out[i] = in[i + offset];
}
__global__ void gathered(float* out, const float* in, const int* index) {
  int i = thread_id();
  out[i] = in[index[i]];
}
__global__ void every_nth(float* out, const float* in, int n) {
  int i = thread_id();
  if (i % n == 0)
    out[i] = in[i];
}
template <class T>
__global__ void wide(T* out, const T* in, int stride, int offset) {
  int i = thread_id();
  out[i] = in[i * stride + offset];
}
template <class T>
__global__ void wide_shared_by(T* out, const T* in, int lanes) {
  int i = thread_id();
  out[i] = in[i / lanes];
}

struct Coeff {
  float u, v, w, x[8], y[8], z;
};
__global__ void read_aos(float* out, const Coeff* c) {
  int i = thread_id();
  out[i] = c[i].u;
}
__global__ void read_soa(float* out, const float* u) {
  int i = thread_id();
  out[i] = u[i];
}

__global__ void by_rows(float* out, const float* in, int width) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  out[y * width + x] = in[y * width + x] + 1;
}
__global__ void by_columns(float* out, const float* in, int width) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  out[x * width + y] = in[x * width + y] + 1;
}
__global__ void volume(float* out, const float* in, int nx, int ny) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  int z = blockIdx.z * blockDim.z + threadIdx.z;
  out[(z * ny + y) * nx + x] = 2 * in[(z * ny + y) * nx + x];
}
__global__ void hadamard(float* out, const float* a, const float* b, int n) {
  int i = thread_id();
  if (i < n)
    out[i] = a[i] * b[i];
}

int main() {
  const int n = 4096, block = 256, grid = n / block;
  Buffer<float> in(draw<float>(n * 64, 1000, 1)), other(draw<float>(n, 1000, 2)), out(n * 64);
  for (int stride : {0, 1, 2, 3, 4, 8, 16, 32, 33}) {
    strided<<<grid, block>>>(out, in, stride);
    exact("strided", out);
  }
  for (int stride : {2, 8, 32}) {
    scattered<<<grid, block>>>(out, in, stride);
    exact("scattered", out);
  }
  for (int offset : {1, 8, 31}) {
    shifted<<<grid, block>>>(out, in, offset);
    exact("shifted", out);
  }
  for (int k : {2, 8, 64}) {
    out.clear();
    every_nth<<<grid, block>>>(out, in, k);
    exact("every_nth", out);
  }

  std::vector<int> reversed(n);
  for (int i = 0; i < n; ++i)
    reversed[i] = i ^ 31;
  for (const auto& index : {reversed, draw<int>(n, 256, 3), draw<int>(n, n * 64, 4)}) {
    Buffer<int> d(index);
    gathered<<<grid, block>>>(out, in, d);
    exact("gathered", out);
  }

  float *o = out, *x = in;
  wide<<<grid, block>>>((char*)o, (const char*)x, 1, 0);
  wide<<<grid, block>>>((short*)o, (const short*)x, 1, 0);
  wide<<<grid, block>>>((double*)o, (const double*)x, 1, 0);
  wide<<<grid, block>>>((double*)o, (const double*)x, 1, 1);
  wide<<<grid, block>>>((double*)o, (const double*)x, 2, 0);
  wide<<<grid, block>>>((double*)o, (const double*)x, 0, 0);
  wide<<<grid, block>>>((float3*)o, (const float3*)x, 1, 0);
  wide<<<grid, block>>>((float4*)o, (const float4*)x, 1, 0);
  wide<<<grid, block>>>((float4*)o, (const float4*)x, 1, 1);
  wide<<<grid, block>>>((float4*)o, (const float4*)x, 2, 0);
  wide<<<grid, block>>>((float4*)o, (const float4*)x, 0, 0);
  exact("wide", out);
  wide_shared_by<<<grid, block>>>((double*)o, (const double*)x, 2);
  wide_shared_by<<<grid, block>>>((float4*)o, (const float4*)x, 4);
  exact("wide_shared_by", out);

  read_aos<<<grid, block>>>(out, (const Coeff*)x);
  exact("aos", out);
  read_soa<<<grid, block>>>(out, in);
  exact("soa", out);

  for (dim3 b : {dim3(32, 8), dim3(16, 16), dim3(4, 4)}) {
    by_rows<<<dim3(128 / b.x, 128 / b.y), b>>>(out, in, 128);
    exact("by_rows", out);
  }
  by_columns<<<dim3(4, 16), dim3(32, 8)>>>(out, in, 128);
  exact("by_columns", out);
  volume<<<dim3(4, 3, 2), dim3(5, 3, 7)>>>(out, in, 20, 9);
  exact("volume", out);

  hadamard<<<10, 100>>>(out, in, other, 1000);
  exact("hadamard 10x100", out);
  hadamard<<<8, 128>>>(out, in, other, 1000);
  exact("hadamard 8x128", out);
  hadamard<<<512, 1>>>(out, in, other, 512);
  exact("hadamard 512x1", out);
}
