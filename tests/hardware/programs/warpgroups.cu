// flags: -gencode arch=compute_90a,code=[sm_90a,compute_90a]
// wgmma in every type and layout, on random bits.
#include <string>

#include "kit.h"

constexpr int kFactorWords = 4096;
constexpr int kThreads = 128;
constexpr int kMostSums = 20;

#define SUMS_2 "{%0, %1}"
#define SUMS_10 "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9}"
#define SUMS_20 \
  "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19}"
#define ISSUE(name, sums, a, rest)                                                               \
  asm volatile(                                                                                  \
      "{ .reg .pred keeps; setp.ne.u32 keeps, %26, 0; wgmma.fence.sync.aligned;"                 \
      "wgmma.mma_async.sync.aligned." name " " sums ", " a ", %21, keeps" rest                   \
      "; wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0; }"                    \
      : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3]), "+r"(d[4]), "+r"(d[5]), "+r"(d[6]),      \
        "+r"(d[7]), "+r"(d[8]), "+r"(d[9]), "+r"(d[10]), "+r"(d[11]), "+r"(d[12]), "+r"(d[13]),  \
        "+r"(d[14]), "+r"(d[15]), "+r"(d[16]), "+r"(d[17]), "+r"(d[18]), "+r"(d[19])             \
      : "l"(of_a), "l"(of_b), "r"(own[0]), "r"(own[1]), "r"(own[2]), "r"(own[3]), "r"(keeps_sum) \
      : "memory")
#define SHARED "%20"
#define OWN "{%22, %23, %24, %25}"

// Defines a kernel around one instruction.
#define PRODUCT(kernel, ...)                                                                       \
  __global__ void kernel(unsigned* sums, const unsigned* factors, uint64_t layout,                 \
                         int keeps_sum) {                                                          \
    __shared__ alignas(1024) unsigned a[kFactorWords], b[kFactorWords];                            \
    for (int i = threadIdx.x; i < kFactorWords; i += kThreads) {                                   \
      a[i] = factors[i];                                                                           \
      b[i] = factors[kFactorWords + i];                                                            \
    }                                                                                              \
    asm volatile("fence.proxy.async;" ::: "memory");                                               \
    __syncthreads();                                                                               \
    const uint64_t of_a = layout + (__cvta_generic_to_shared(a) & 0x3ffff) / 16;                   \
    const uint64_t of_b = layout + (__cvta_generic_to_shared(b) & 0x3ffff) / 16;                   \
    const unsigned* own = factors + 4 * threadIdx.x;                                               \
    unsigned d[kMostSums];                                                                         \
    _Pragma("unroll") for (int i = 0; i < kMostSums; ++i) d[i] = sums[i * kThreads + threadIdx.x]; \
    ISSUE(__VA_ARGS__);                                                                            \
    _Pragma("unroll") for (int i = 0; i < kMostSums; ++i) sums[i * kThreads + threadIdx.x] = d[i]; \
  }

PRODUCT(halves, "m64n40k16.f32.f16.f16", SUMS_20, SHARED, ", 1, 1, 0, 0")
PRODUCT(transposed, "m64n40k16.f32.f16.f16", SUMS_20, SHARED, ", 1, 1, 1, 1")
PRODUCT(transposed_a, "m64n40k16.f32.f16.f16", SUMS_20, SHARED, ", -1, 1, 1, 0")
PRODUCT(own_halves, "m64n40k16.f32.f16.f16", SUMS_20, OWN, ", 1, -1, 1")
PRODUCT(into_halves, "m64n40k16.f16.f16.f16", SUMS_10, SHARED, ", -1, -1, 0, 0")
PRODUCT(narrow, "m64n8k16.f16.f16.f16", SUMS_2, OWN, ", 1, 1, 0")
PRODUCT(bfloats, "m64n40k16.f32.bf16.bf16", SUMS_20, SHARED, ", 1, 1, 0, 1")
PRODUCT(tf32, "m64n40k8.f32.tf32.tf32", SUMS_20, SHARED, ", 1, -1")
PRODUCT(own_tf32, "m64n40k8.f32.tf32.tf32", SUMS_20, OWN, ", 1, 1")
PRODUCT(e4m3, "m64n40k32.f32.e4m3.e4m3", SUMS_20, SHARED, ", 1, 1")
PRODUCT(e5m2, "m64n40k32.f32.e5m2.e5m2", SUMS_20, OWN, ", -1, 1")
PRODUCT(mixed, "m64n40k32.f32.e4m3.e5m2", SUMS_20, SHARED, ", 1, 1")
PRODUCT(e4m3_into_halves, "m64n40k32.f16.e4m3.e4m3", SUMS_10, SHARED, ", 1, 1")
PRODUCT(bytes, "m64n8k32.s32.s8.u8", "{%0, %1, %2, %3}", SHARED, "")
PRODUCT(saturating, "m64n8k32.s32.u8.s8.satfinite", "{%0, %1, %2, %3}", OWN, "")
PRODUCT(bits, "m64n8k256.s32.b1.b1.and.popc", "{%0, %1, %2, %3}", SHARED, "")

using Kernel = void (*)(unsigned*, const unsigned*, uint64_t, int);

// Random bits, but those of `cleared` and `set`, which keep exponents together.
struct Bits {
  unsigned cleared = 0;
  unsigned set = 0;

  std::vector<unsigned> draw(size_t count, uint64_t seed) const {
    std::vector<unsigned> words = ::draw<unsigned>(count, ~0U, seed);
    for (unsigned& word : words) {
      word = (word & ~cleared) | set;
    }
    return words;
  }
};
constexpr Bits kAny;
constexpr Bits kSmallHalves{0x40004000, 0x20002000};
constexpr Bits kSmallBfloats{0x40004000, 0x3c003c00};
constexpr Bits kSmallSingles{0x40000000, 0x3c000000};
constexpr Bits kSmallBytes{0x40404040};

constexpr uint64_t layout_of(uint64_t swizzle, uint64_t leading, uint64_t stride,
                             uint64_t start = 0, uint64_t first_line = 0) {
  return start / 16 | leading / 16 << 16 | stride / 16 << 32 | first_line << 49 | swizzle << 62;
}

void show(const std::string& name, Kernel kernel, Bits factors, Bits sums,
          uint64_t layout = layout_of(1, 1024, 1024), int keeps_sum = 1) {
  Buffer<unsigned> inputs(factors.draw(2 * kFactorWords, 1)),
      out(sums.draw(kMostSums * kThreads, 2));
  kernel<<<1, kThreads>>>(out, inputs, layout, keeps_sum);
  exact(name.c_str(), out);
}

#define SHOW(kernel, factors, sums)                                             \
  show(#kernel, kernel, factors, sums);                                         \
  show(#kernel " from zero", kernel, factors, sums, layout_of(2, 512, 512), 0); \
  show(#kernel " of any bits", kernel, kAny, kAny)

int main() {
  for (int swizzle = 0; swizzle < 4; ++swizzle) {
    const auto both = [&](const char* name, uint64_t layout) {
      const std::string rest = ", swizzle " + std::to_string(swizzle) + name;
      show("halves" + rest, halves, kSmallHalves, kSmallSingles, layout);
      show("transposed" + rest, transposed, kSmallHalves, kSmallSingles, layout);
    };
    both("", layout_of(swizzle, 2048, 1024));
    both(", further along", layout_of(swizzle, 2048, 1024,
                                      swizzle == 1   ? 96
                                      : swizzle == 2 ? 32
                                                     : 256));
    both(", off its period", layout_of(swizzle, 2048, 1024, 384));
    both(", with a base offset", layout_of(swizzle, 2048, 1024, 384, 3));
  }
  SHOW(halves, kSmallHalves, kSmallSingles);
  SHOW(transposed_a, kSmallHalves, kSmallSingles);
  SHOW(own_halves, kSmallHalves, kSmallSingles);
  SHOW(into_halves, kSmallHalves, kSmallHalves);
  SHOW(narrow, kSmallHalves, kSmallHalves);
  SHOW(bfloats, kSmallBfloats, kSmallSingles);
  SHOW(tf32, kSmallSingles, kSmallSingles);
  SHOW(own_tf32, kSmallSingles, kSmallSingles);
  SHOW(e4m3, kSmallBytes, kSmallSingles);
  SHOW(e5m2, kSmallBytes, kSmallSingles);
  SHOW(mixed, kSmallBytes, kSmallSingles);
  SHOW(e4m3_into_halves, kSmallBytes, kSmallHalves);
  SHOW(bytes, kAny, kAny);
  SHOW(saturating, kAny, (Bits{0, 0x7fff0000}));
  SHOW(bits, kAny, kAny);
}
