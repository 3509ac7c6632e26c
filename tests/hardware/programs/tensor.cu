// Tensor cores: every shape and type of wmma and mma.sync, on seeded values that need rounding.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

#include <string>
#include <type_traits>

#include "kit.h"
using namespace nvcuda::wmma;

constexpr int kPitch = 128;  // Elements from one row to the next.
constexpr int kWords = 32 * kPitch * 2;

// Seeded words that are finite numbers of mixed signs and sizes when read as T.
template <class T>
std::vector<uint32_t> words(uint64_t seed) {
  Rng rng{seed};
  std::vector<uint32_t> all(kWords);
  T* values = reinterpret_cast<T*>(all.data());
  for (size_t i = 0; i < kWords * 4 / sizeof(T); ++i) {
    const int whole = static_cast<int>(rng.next());
    if constexpr (std::is_integral_v<T>) {
      values[i] = static_cast<T>(whole);
    } else {
      values[i] = T(std::ldexp(whole / 3.0, -27 - static_cast<int>(rng.next() % 12)));
    }
  }
  return all;
}

template <class Fragment>
__device__ void keep(uint32_t* out, const Fragment& fragment) {
  memcpy(out + threadIdx.x * 8, fragment.x, sizeof fragment.x);
}

// Stores the fragments as they lie in the lanes, and the product in both orders.
template <int M, int N, int K, class In, class Stored, class Sum, class LayoutA, class LayoutB>
__global__ void tile(uint32_t* out, const void* a, const void* b, const void* c) {
  fragment<matrix_a, M, N, K, In, LayoutA> left;
  fragment<matrix_b, M, N, K, In, LayoutB> right;
  fragment<accumulator, M, N, K, Sum> sum;
  const layout_t order = std::is_same_v<LayoutA, row_major> ? mem_row_major : mem_col_major;
  load_matrix_sync(left, static_cast<const Stored*>(a), kPitch);
  load_matrix_sync(right, static_cast<const Stored*>(b), kPitch);
  load_matrix_sync(sum, static_cast<const Sum*>(c), kPitch, order);
  if constexpr (std::is_same_v<In, experimental::precision::b1>) {
    bmma_sync(sum, left, right, sum, experimental::bmmaBitOpAND);
  } else {
    mma_sync(sum, left, right, sum);
  }
  keep(out, left);
  keep(out + 256, right);
  keep(out + 512, sum);
  store_matrix_sync(reinterpret_cast<Sum*>(out + 768), sum, 32, order);
}

template <int M, int N, int K, class In, class Stored, class Sum>
void tiles(const char* types) {
  Buffer<uint32_t> a(words<Stored>(1)), b(words<Stored>(2)), c(words<Sum>(3)), out(kWords);
  const std::string name = "wmma m" + std::to_string(M) + "n" + std::to_string(N) + "k" +
                           std::to_string(K) + " " + types;
  tile<M, N, K, In, Stored, Sum, row_major, col_major><<<1, 32>>>(out, a, b, c);
  exact((name + " row col").c_str(), out);
  if constexpr (K <= 16) {
    tile<M, N, K, In, Stored, Sum, col_major, row_major><<<1, 32>>>(out, a, b, c);
    exact((name + " col row").c_str(), out);
  }
}

template <int M, int N>
void tiles_of_each_type() {
  tiles<M, N, 16, half, half, float>("f16 f32");
  tiles<M, N, 16, half, half, half>("f16 f16");
  tiles<M, N, 16, __nv_bfloat16, __nv_bfloat16, float>("bf16 f32");
  tiles<M, N, 16, signed char, signed char, int>("s8 s32");
}

// A kernel around one mma.sync. %0 to %3 hold the sum, %4 to %7 A, and %8 and %9 B.
#define MMA(name, Word, kind, text)                                                        \
  __global__ void name(Word* out, const Word* a, const Word* b, const Word* c) {           \
    const int i = threadIdx.x * 4;                                                         \
    Word d0 = c[i], d1 = c[i + 1], d2 = c[i + 2], d3 = c[i + 3];                           \
    asm volatile("mma.sync.aligned." text ";"                                              \
                 : "+" kind(d0), "+" kind(d1), "+" kind(d2), "+" kind(d3)                  \
                 : kind(a[i]), kind(a[i + 1]), kind(a[i + 2]), kind(a[i + 3]), kind(b[i]), \
                   kind(b[i + 1]));                                                        \
    out[i] = d0, out[i + 1] = d1, out[i + 2] = d2, out[i + 3] = d3;                        \
  }
#define FULL " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3}"
#define HALF " {%0,%1,%2,%3}, {%4,%5}, {%8}, {%0,%1,%2,%3}"
#define SMALL " {%0,%1}, {%4}, {%8}, {%0,%1}"
MMA(f16_k16, uint32_t, "r", "m16n8k16.row.col.f32.f16.f16.f32" FULL)
MMA(f16_k8, uint32_t, "r", "m16n8k8.row.col.f32.f16.f16.f32" HALF)
MMA(f16_f16, uint32_t, "r",
    "m16n8k16.row.col.f16.f16.f16.f16 {%0,%1}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1}")
MMA(bf16_k16, uint32_t, "r", "m16n8k16.row.col.f32.bf16.bf16.f32" FULL)
MMA(tf32_k8, uint32_t, "r", "m16n8k8.row.col.f32.tf32.tf32.f32" FULL)
MMA(tf32_k4, uint32_t, "r", "m16n8k4.row.col.f32.tf32.tf32.f32" HALF)
MMA(s8_k32, uint32_t, "r", "m16n8k32.row.col.satfinite.s32.s8.u8.s32" FULL)
MMA(u8_k16, uint32_t, "r", "m8n8k16.row.col.s32.u8.u8.s32" SMALL)
MMA(s4_k64, uint32_t, "r", "m16n8k64.row.col.s32.s4.u4.s32" FULL)
MMA(b1_k256, uint32_t, "r", "m16n8k256.row.col.s32.b1.b1.s32.xor.popc" FULL)
MMA(fp8_k32, uint32_t, "r", "m16n8k32.row.col.f32.e4m3.e5m2.f32" FULL)
MMA(f64_k4, double, "d", "m8n8k4.row.col.f64.f64.f64.f64" SMALL)
MMA(f64_k8, double, "d", "m16n8k8.row.col.f64.f64.f64.f64" FULL)

template <class In, class Sum, class Word>
void product(const char* name, void (*kernel)(Word*, const Word*, const Word*, const Word*),
             uint32_t input_mask = ~0U) {
  std::vector<uint32_t> left = words<In>(4), right = words<In>(5);
  for (int i = 0; i < kWords; ++i)
    left[i] &= input_mask, right[i] &= input_mask;
  Buffer<uint32_t> a(left), b(right), c(words<Sum>(6)), out(kWords);
  kernel<<<1, 32>>>((Word*)out.data, (Word*)a.data, (Word*)b.data, (Word*)c.data);
  exact(name, out);
}

__global__ void move_matrices(uint32_t* out, const uint32_t* in) {
  __shared__ __align__(16) uint32_t rows[32 * 8];
  const unsigned row = __cvta_generic_to_shared(rows + threadIdx.x * 8);
  uint32_t r0 = in[threadIdx.x], r1 = in[threadIdx.x + 32], r2 = ~r0, r3 = ~r1;
  asm volatile("stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%0], {%1,%2,%3,%4};" ::"r"(row),
               "r"(r0), "r"(r1), "r"(r2), "r"(r3)
               : "memory");
  __syncwarp();
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0,%1}, [%2];"
               : "=r"(r0), "=r"(r1)
               : "r"(row)
               : "memory");
  asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(r2));
  out[threadIdx.x] = r0, out[threadIdx.x + 32] = r1, out[threadIdx.x + 64] = r2;
}

int main() {
  tiles_of_each_type<16, 16>();
  tiles_of_each_type<32, 8>();
  tiles_of_each_type<8, 32>();
  tiles<16, 16, 8, precision::tf32, float, float>("tf32 f32");
  tiles<8, 8, 4, double, double, double>("f64 f64");
  tiles<8, 8, 32, experimental::precision::s4, int, int>("s4 s32");
  tiles<8, 8, 128, experimental::precision::b1, int, int>("b1 s32");

  product<half, float>("mma f16 k16", f16_k16);
  product<short, float>("mma f16 subnormal", f16_k16, 0x87ff87ff);
  product<short, float>("mma f16 infinite", f16_k16, 0xfc01fc00);
  product<half, float>("mma f16 k8", f16_k8);
  product<half, half>("mma f16 f16", f16_f16);
  product<__nv_bfloat16, float>("mma bf16", bf16_k16);
  product<short, float>("mma bf16 any size", bf16_k16);
  product<float, float>("mma tf32 k8", tf32_k8);
  product<float, float>("mma tf32 k4", tf32_k4);
  product<int, int>("mma s8", s8_k32);
  product<int, int>("mma u8", u8_k16);
  product<int, int>("mma s4", s4_k64);
  product<int, int>("mma b1", b1_k256);
  product<int, float>("mma fp8", fp8_k32, 0xbfbfbfbf);
  product<double, double>("mma f64 k4", f64_k4);
  product<double, double>("mma f64 k8", f64_k8);

  Buffer<uint32_t> in(words<int>(7)), out(96);
  move_matrices<<<1, 32>>>(out, in);
  exact("move_matrices", out);
}
