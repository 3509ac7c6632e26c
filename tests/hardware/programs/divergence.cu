// Control flow inside a warp. Each path loads and stores, so request counts show where lanes split
// and rejoin.
#include "kit.h"

__device__ __forceinline__ unsigned churn(unsigned v, unsigned k, int rounds) {
#pragma unroll 1
  for (int r = 0; r < rounds; ++r)
    v = (v ^ (v >> 7)) * k + r;
  return v;
}

__global__ void two_way(unsigned* out, const unsigned* a, const unsigned* b, int run, int rounds) {
  int i = thread_id();
  unsigned v;
  if ((i / run) & 1)
    v = churn(a[i], 3, rounds);
  else
    v = churn(b[i] + 1, 5, rounds + 1) ^ 9;
  out[i] = v;
}
__global__ void short_if(unsigned* out, const unsigned* a) {
  int i = thread_id();
  unsigned v = a[i];
  if (v & 1)
    v = v * 3 + 1;
  else
    v >>= 1;
  out[i] = v;
}
__global__ void four_way(unsigned* out, const unsigned* a, int rounds) {
  int i = thread_id();
  unsigned v = a[i];
  switch (i & 3) {
    case 0:
      v = churn(v, 3, rounds);
      break;
    case 1:
      v = churn(v + a[i + 32], 7, rounds + 1);
      break;
    case 2:
      v = churn(v ^ a[i + 64], 11, rounds + 2) >> 1;
      break;
    default:
      v = ~churn(v, 13, rounds + 3);
  }
  out[i] = v;
}
__global__ void ragged_loop(unsigned* out, const unsigned* a, const unsigned* trips) {
  int i = thread_id();
  unsigned sum = 0, count = trips[i];
#pragma unroll 1
  for (unsigned k = 0; k < count; ++k)
    sum += a[k * 32 + (i & 31)];
  out[i] = sum;
}
__global__ void ragged_loop_unrolled(unsigned* out, const unsigned* a, const unsigned* trips) {
  int i = thread_id();
  unsigned sum = 0, count = trips[i];
  for (unsigned k = 0; k < count; ++k)
    sum += a[k * 32 + (i & 31)];
  out[i] = sum;
}
__global__ void early_exit(unsigned* out, const unsigned* a, int rounds) {
  int i = thread_id();
  if ((i & 31) >= 5)
    return;
  out[i] = churn(a[i], 3, rounds);
}
__global__ void nested(unsigned* out, const unsigned* a, int rounds) {
  int i = thread_id();
  unsigned v = a[i];
  if (i & 1) {
    if (i & 2)
      v = churn(v + a[i + 1], 3, rounds);
    else
      v = churn(v, 5, rounds + 1) + 1;
    out[i + 4096] = v;
  }
  out[i] = v;
}
__global__ void search(unsigned* out, const unsigned* a, int limit) {
  int i = thread_id(), k = 0;
  unsigned sum = 0;
#pragma unroll 1
  for (; k < limit; ++k) {
    unsigned v = a[k * 32 + (i & 31)];
    if (v % 16 == 0)
      break;
    if (v & 1)
      continue;
    sum += a[v];
  }
  out[i] = sum + k;
}
__global__ void collatz(unsigned* out) {
  unsigned i = thread_id(), v = i + 1, steps = 0;
  while (v != 1) {
    v = v & 1 ? 3 * v + 1 : v / 2;
    ++steps;
  }
  out[i] = steps;
}
__global__ void mandelbrot(unsigned* out, int width, int limit) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, k = 0;
  float cr = fmaf(x, 3.0f / 64, -2.0f), ci = fmaf(y, 2.0f / 64, -1.0f), zr = 0, zi = 0;
  while (k < limit && fmaf(zr, zr, __fmul_rn(zi, zi)) < 4) {
    float t = fmaf(zr, zr, fmaf(-zi, zi, cr));
    zi = fmaf(__fadd_rn(zr, zr), zi, ci);
    zr = t;
    ++k;
  }
  out[y * width + x] = k;
}
__device__ __noinline__ unsigned lookup(const unsigned* a, unsigned v) { return a[v & 1023] + 1; }
__global__ void calls(unsigned* out, const unsigned* a) {
  int i = thread_id();
  unsigned v = a[i];
  if (i % 3 == 0)
    v = lookup(a, v);
  else if (i % 3 == 1)
    v = lookup(a, lookup(a, v) * 2);
  out[i] = v;
}
__device__ unsigned fibonacci(unsigned k) {
  return k < 2 ? k : fibonacci(k - 1) + fibonacci(k - 2);
}
__global__ void recursion(unsigned* out) {
  int i = thread_id();
  out[i] = fibonacci(i % 9);
}

int main() {
  const int n = 4096, block = 128, grid = n / block;
  Buffer<unsigned> a(draw<unsigned>(2 * n, n, 1)), b(draw<unsigned>(n, n, 2)),
      trips(draw<unsigned>(n, 40, 3)), out(2 * n);
  for (int run : {n, 32, 16, 1}) {
    two_way<<<grid, block>>>(out, a, b, run, 50);
    exact("two_way", out);
  }
  short_if<<<grid, block>>>(out, a);
  exact("short_if", out);
  four_way<<<grid, block>>>(out, a, 50);
  exact("four_way", out);
  ragged_loop<<<grid, block>>>(out, a, trips);
  exact("ragged_loop", out);
  ragged_loop_unrolled<<<grid, block>>>(out, a, trips);
  exact("ragged_loop_unrolled", out);
  early_exit<<<grid, block>>>(out, a, 50);
  exact("early_exit", out);
  nested<<<grid, block>>>(out, a, 50);
  exact("nested", out);
  search<<<grid, block>>>(out, a, 100);
  exact("search", out);
  collatz<<<grid, block>>>(out);
  exact("collatz", out);
  mandelbrot<<<dim3(4, 4), dim3(16, 16)>>>(out, 64, 256);
  exact("mandelbrot", out);
  calls<<<grid, block>>>(out, a);
  exact("calls", out);
  recursion<<<grid, block>>>(out);
  exact("recursion", out);
}
