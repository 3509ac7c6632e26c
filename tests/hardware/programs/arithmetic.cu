// Instruction results on awkward operands: zeros, infinities, NaN, subnormals, the ends of each
// range.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <limits>
#include <type_traits>

#include "kit.h"
using u32 = uint32_t;
using u64 = unsigned long long;

// A result's bits; every NaN counts as the same one.
__device__ u64 bits(float v) { return v != v ? 1 : __float_as_uint(v); }
__device__ u64 bits(double v) { return v != v ? 1 : __double_as_longlong(v); }
__device__ u64 bits(__half v) { return bits(__half2float(v)); }
__device__ u64 bits(__nv_bfloat16 v) { return bits(__bfloat162float(v)); }
template <class T>
__device__ u64 bits(T v) {
  return static_cast<u64>(v);
}

template <class T, class Op>
__global__ void apply(u64* out, const T* v, int n, Op op) {
  int i = thread_id();
  if (i < n * n)
    out[i] = bits(op(v[i / n], v[i % n], v[(i * 7 + 3) % n]));
}
template <class T, class Op>
void run(const char* name, const std::vector<T>& values, Op op) {
  const int n = values.size();
  Buffer<T> v(values);
  Buffer<u64> out(n * n);
  apply<<<(n * n + 127) / 128, 128>>>(out.data, v.data, n, op);
  exact(name, out);
}
template <class Op>
__global__ void sweep(double* out, Op op) {
  out[thread_id()] = op(0.01f + thread_id() / 128.0f);
}

// The expressions are printed as they are spelled here.
// clang-format off
#define EACH(X)                                                            \
  X(i0, int, b == 0 || (a == INT32_MIN && b == -1) ? 0 : a / b)            \
  X(i1, int, b == 0 || b == -1 ? 0 : a % b)                                \
  X(i2, int, __mulhi(a, b))                                                \
  X(i3, int, __mul24(a, b))                                                \
  X(i4, int, __sad(a, b, c))                                               \
  X(i5, int, max(a, min(b, c)))                                            \
  X(i6, int, __clz(a) + 64 * __ffs(b) + 4096 * __popc(c))                  \
  X(i7, int, __dp4a(a, b, c))                                              \
  X(i8, int, __rhadd(a, b))                                                \
  X(i9, int, __int2float_rz(a))                                            \
  X(i10, int, (short)a * (signed char)b)                                   \
  X(i11, int, __vimax3_s32(a, b, c))                                       \
  X(u0, u32, __brev(a))                                                    \
  X(u1, u32, __byte_perm(a, b, c))                                         \
  X(u2, u32, __funnelshift_l(a, b, c))                                     \
  X(u3, u32, __funnelshift_rc(a, b, c))                                    \
  X(u4, u32, shift_left(a, b))                                             \
  X(u5, u32, shift_right_signed(a, b))                                     \
  X(u6, u32, extract(a, b, c))                                             \
  X(u7, u32, insert(a, b, c))                                              \
  X(u8, u32, add_with_carry(a, b, c))                                      \
  X(u9, u32, __vaddus4(a, b))                                              \
  X(u10, u32, __vabsdiffs2(a, b))                                          \
  X(u11, u32, __uint2float_ru(a))                                          \
  X(u12, u32, choose(a, b, c))                                             \
  X(l0, u64, __umul64hi(a, b))                                             \
  X(l1, u64, __mul64hi(a, b))                                              \
  X(l2, u64, b ? a / b + a % b : 0)                                        \
  X(l3, u64, __ull2float_rn(a))                                            \
  X(l4, u64, __ll2double_rd(a))                                            \
  X(l5, u64, __clzll(a) + 128 * __popcll(b))                               \
  X(l6, u64, (u64)(((unsigned __int128)a * b + c) >> 37))                  \
  X(f0, float, __fadd_rz(a, b))                                            \
  X(f1, float, __fmul_ru(a, b))                                            \
  X(f2, float, __fmaf_rd(a, b, c))                                         \
  X(f3, float, a / b)                                                      \
  X(f4, float, sqrtf(a))                                                   \
  X(f5, float, fminf(a, b))                                                \
  X(f6, float, fmaxf(a, b))                                                \
  X(f7, float, (int)a)                                                     \
  X(f8, float, (u32)a)                                                     \
  X(f9, float, (long long)a)                                               \
  X(f10, float, __float2int_rn(a))                                         \
  X(f11, float, rintf(a))                                                  \
  X(f12, float, roundf(a))                                                 \
  X(f13, float, __saturatef(a))                                            \
  X(f14, float, copysignf(a, b))                                           \
  X(f15, float, (a < b) + 2 * !(a >= b) + 4 * (a != b))                    \
  X(f16, float, __float2half(a))                                           \
  X(f17, float, __float2bfloat16(a))                                       \
  X(f18, float, add_flushing(a, b))                                        \
  X(f19, float, __hfma(__float2half(a), __float2half(b), __float2half(c))) \
  X(f20, float, __frcp_rn(a))                                              \
  X(f21, float, __hmul(__float2bfloat16(a), __float2bfloat16(b)))          \
  X(f22, float, fmodf(a, b))                                               \
  X(f23, float, fmaf(a, b, c))                                             \
  X(d0, double, __dadd_rd(a, b))                                           \
  X(d1, double, fma(a, b, c))                                              \
  X(d2, double, a / b)                                                     \
  X(d3, double, sqrt(a))                                                   \
  X(d4, double, (float)a)                                                  \
  X(d5, double, __double2float_rz(a))                                      \
  X(d6, double, (int)a)                                                    \
  X(d7, double, (u64)a)                                                    \
  X(d8, double, floor(a))                                                  \
  X(d9, double, fmin(a, b))

#define EACH_NEAR(X)            \
  X(n0, expf(x))                \
  X(n1, logf(x))                \
  X(n2, sinf(x * 100))          \
  X(n3, __sinf(x))              \
  X(n4, __expf(x))              \
  X(n5, powf(x, 2.5f))          \
  X(n6, tanhf(x))               \
  X(n7, rsqrtf(x))              \
  X(n8, erff(x))                \
  X(n9, __fdividef(1, x))       \
  X(n10, exp((double)x))        \
  X(n11, cos(x * 1e9))          \
  X(n12, log((double)x))        \
  X(n13, pow((double)x, 1.7))   \
  X(n14, atan2((double)x, 3.0)) \
  X(n15, cbrt((double)x))
// clang-format on

__device__ u32 shift_left(u32 a, u32 b) {
  u32 r;
  asm("shl.b32 %0, %1, %2;" : "=r"(r) : "r"(a), "r"(b));
  return r;
}
__device__ u32 shift_right_signed(u32 a, u32 b) {
  u32 r;
  asm("shr.s32 %0, %1, %2;" : "=r"(r) : "r"(a), "r"(b));
  return r;
}
__device__ u32 extract(u32 a, u32 b, u32 c) {
  u32 r;
  asm("bfe.s32 %0, %1, %2, %3;" : "=r"(r) : "r"(a), "r"(b & 63), "r"(c & 63));
  return r;
}
__device__ u32 insert(u32 a, u32 b, u32 c) {
  u32 r;
  asm("bfi.b32 %0, %1, %2, %3, 9;" : "=r"(r) : "r"(a), "r"(b), "r"(c & 63));
  return r;
}
__device__ u32 choose(u32 a, u32 b, u32 c) {
  u32 r;
  asm("lop3.b32 %0, %1, %2, %3, 0xCA;" : "=r"(r) : "r"(a), "r"(b), "r"(c));
  return r;
}
__device__ u32 add_with_carry(u32 a, u32 b, u32 c) {
  u32 r;
  asm("{ .reg .u32 t; add.cc.u32 t, %1, %2; madc.lo.cc.u32 t, t, %3, %1; addc.u32 %0, t, 0; }"
      : "=r"(r)
      : "r"(a), "r"(b), "r"(c));
  return r;
}
__device__ float add_flushing(float a, float b) {
  float r;
  asm("add.rn.ftz.f32 %0, %1, %2;" : "=f"(r) : "f"(a), "f"(b));
  return r;
}

#define DEFINE(name, T, expression)                                        \
  struct name {                                                            \
    __device__ auto operator()(T a, T b, T c) const { return expression; } \
  };
#define DEFINE_NEAR(name, expression)                                  \
  struct name {                                                        \
    __device__ double operator()(float x) const { return expression; } \
  };
EACH(DEFINE)
EACH_NEAR(DEFINE_NEAR)

template <class T>
std::vector<T> operands() {
  std::vector<T> v;
  if constexpr (std::is_floating_point_v<T>) {
    using L = std::numeric_limits<T>;
    for (T x : {T(0), T(0.5), T(1), T(1.5), T(2.5), T(0.1), T(3.14159265358979), T(65520),
                T(16777217), T(3e9), T(1e19), T(6e-8), L::min(), L::denorm_min(), L::min() / 3,
                L::max(), L::infinity()}) {
      v.push_back(x);
      v.push_back(-x);
    }
    v.push_back(L::quiet_NaN());
  } else {
    for (u64 x : {0ull, 1ull, 2ull, 7ull, 31ull, 32ull, 33ull, 255ull, 0x8000ull, 0xffffffull,
                  0x7fffffffull, 0x80000000ull, 0x12345678ull, 0x9abcdef012345679ull,
                  0x7fffffffffffffffull}) {
      v.push_back(T(x));
      v.push_back(T(0 - x));
    }
  }
  return v;
}

int main() {
#define RUN(name, T, expression) run(#T ": " #expression, operands<T>(), name{});
  EACH(RUN)
  Buffer<double> out(1024);
#define RUN_NEAR(name, expression)     \
  sweep<<<8, 128>>>(out.data, name{}); \
  near(#expression, out);
  EACH_NEAR(RUN_NEAR)
}
