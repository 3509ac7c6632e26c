// Shared-memory banks: strides, broadcasts, element widths, and the three transposes.
#include "kit.h"

// Lane l reads element index[l]; the tile is filled without conflicts first.
template <class T>
__global__ void read_at(T* out, const T* in, const int* index) {
  __shared__ T tile[1056];
  for (int k = threadIdx.x; k < 1056; k += 32)
    tile[k] = in[k];
  __syncthreads();
  out[threadIdx.x] = tile[index[threadIdx.x]];
}
template <class T>
__global__ void write_at(T* out, const T* in, const int* index) {
  __shared__ T tile[1056];
  for (int k = threadIdx.x; k < 1056; k += 32)
    tile[k] = in[k];
  __syncthreads();
  tile[index[threadIdx.x]] = in[threadIdx.x + 1];
  __syncthreads();
  for (int k = threadIdx.x; k < 1056; k += 32)
    out[k] = tile[k];
}
__global__ void transpose_naive(float* out, const float* in, int n) {
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
  for (int j = 0; j < 32; j += 8)
    out[x * n + y + j] = in[(y + j) * n + x];
}
template <int Pad>
__global__ void transpose_tiled(float* out, const float* in, int n) {
  __shared__ float tile[32][32 + Pad];
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
  for (int j = 0; j < 32; j += 8)
    tile[threadIdx.y + j][threadIdx.x] = in[(y + j) * n + x];
  __syncthreads();
  x = blockIdx.y * 32 + threadIdx.x, y = blockIdx.x * 32 + threadIdx.y;
  for (int j = 0; j < 32; j += 8)
    out[(y + j) * n + x] = tile[threadIdx.x][threadIdx.y + j];
}
__global__ void reverse_dynamic(float* out, const float* in) {
  extern __shared__ float line[];
  line[threadIdx.x] = in[thread_id()];
  __syncthreads();
  out[thread_id()] = line[blockDim.x - 1 - threadIdx.x];
}

template <class T, class Rule>
void pattern(const char* name, bool write, Rule rule) {
  static Buffer<int> in(draw<int>(1056 * 4, 1 << 20, 1));
  Buffer<int> out(1056 * 4);
  std::vector<int> index(32);
  for (int lane = 0; lane < 32; ++lane)
    index[lane] = rule(lane);
  Buffer<int> d(index);
  (write ? write_at<T> : read_at<T>)<<<1, 32>>>((T*)out.data, (const T*)in.data, d);
  exact(name, out);
}

int main() {
  for (int s : {0, 1, 2, 3, 4, 8, 16, 32, 33})
    pattern<int>("read 4 B", false, [=](int l) { return l * s; });
  pattern<int>("read 4 B, two words of one bank", false, [](int l) { return l % 2 * 32; });
  pattern<int>("read 4 B, scrambled", false, [](int l) { return l * l * 37 % 1024; });
  for (int s : {1, 4, 8})
    pattern<char>("read 1 B", false, [=](int l) { return l * s; });
  for (int s : {0, 1, 2, 16, 17})
    pattern<int2>("read 8 B", false, [=](int l) { return l * s; });
  pattern<int2>("read 8 B, pairs", false, [](int l) { return l / 2; });
  pattern<int2>("read 8 B, halves alike", false, [](int l) { return l % 16; });
  pattern<int2>("read 8 B, xor 2 alike", false, [](int l) { return l / 4 * 2 + l % 2; });
  for (int s : {0, 1, 2, 8, 9})
    pattern<int4>("read 16 B", false, [=](int l) { return l * s; });
  pattern<int4>("read 16 B, pairs", false, [](int l) { return l / 2; });
  pattern<int4>("read 16 B, quads", false, [](int l) { return l / 4; });
  pattern<int4>("read 16 B, quarters alike", false, [](int l) { return l % 8; });
  for (int s : {2, 32, 33})
    pattern<int>("write 4 B", true, [=](int l) { return l * s; });
  pattern<int2>("write 8 B", true, [](int l) { return l * 2; });
  pattern<int4>("write 16 B", true, [](int l) { return l * 2; });

  const int n = 128;
  Buffer<float> in(draw<float>(n * n, 1000, 2)), out(n * n);
  const dim3 grid(n / 32, n / 32), block(32, 8);
  transpose_naive<<<grid, block>>>(out, in, n);
  exact("transpose_naive", out);
  transpose_tiled<0><<<grid, block>>>(out, in, n);
  exact("transpose_tiled", out);
  transpose_tiled<1><<<grid, block>>>(out, in, n);
  exact("transpose_padded", out);
  reverse_dynamic<<<16, 200, 200 * sizeof(float)>>>(out, in);
  exact("reverse_dynamic", out);
}
