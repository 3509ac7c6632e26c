// Hopper's asynchronous copies and products, with and without the waits that they need. The marks
// are as in cases.cu.
#include <cstdint>

#include "case_kit.h"

#define ASM(...) asm volatile(__VA_ARGS__ : "memory")

__device__ unsigned in_shared(const void* p) { return __cvta_generic_to_shared(p); }

__device__ void sync_all() {
  ASM("fence.proxy.async; barrier.cluster.arrive; barrier.cluster.wait;" ::);
}

struct Barrier {
  uint64_t state;

  __device__ void init() { ASM("mbarrier.init.shared.b64 [%0], 1;" ::"r"(in_shared(this))); }
  __device__ void expect(int bytes) {
    ASM("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(in_shared(this)), "r"(bytes));
  }
  __device__ void wait(int phase) {
    ASM("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra again; "
        "}" ::"r"(in_shared(this)),
        "r"(phase));
  }
};

constexpr int kRows = 64;
constexpr int kTileWords = kRows * 32;
__device__ __align__(128) char maps[4][128];

// A map of `rows` rows of 32 words, whose box has kRows of them, swizzled.
__device__ const void* describe(const int* tensor, int rows, int skipped_rank = 0) {
  __shared__ alignas(128) int draft[32];
#define SET(field, operands) \
  "tensormap.replace.tile.shared::cta.b1024." field " [%0], " operands ";"
  if (threadIdx.x < 32) {
    draft[threadIdx.x] = 0;
    __syncwarp();
    // clang-format off
    if (threadIdx.x == 0)
      ASM(SET("global_address.b64", "%1") SET("rank.b32", "%3") SET("elemtype.b32", "2")
          SET("box_dim.b32", "0, 32") SET("box_dim.b32", "1, 64") SET("global_dim.b32", "0, 32")
          SET("global_dim.b32", "1, %2") SET("global_stride.b64", "0, 128") SET("swizzle_mode.b32", "3")
          SET("element_stride.b32", "0, 1") SET("element_stride.b32", "1, 1")
          ::"r"(in_shared(draft)), "l"(tensor), "r"(rows), "r"(1 - skipped_rank));
    // clang-format on
    ASM("tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned "
        "[%0], [%1], 128;" ::"l"(maps[blockIdx.x]),
        "r"(in_shared(draft)));
  }
  return maps[blockIdx.x];
}

// clang-format off
#define TILE                                             \
  __shared__ alignas(1024) int tile[kTileWords];         \
  __shared__ Barrier full, empty;                        \
  if (threadIdx.x == 0) { full.init(); empty.init(); }   \
  sync_all()
#define LOAD(map, x, y)                                                               \
  ASM("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes "  \
      "[%0], [%1, {%2, %3}], [%4];"                                                   \
      ::"r"(in_shared(tile)), "l"(map), "r"(x), "r"(y), "r"(in_shared(&full)))
#define STORE(form, map, y)                                                           \
  ASM(form ".2d.global.shared::cta.bulk_group [%1, {0, %2}], [%0];"                   \
      "cp.async.bulk.commit_group;" ::"r"(in_shared(tile)), "l"(map), "r"(y))
#define MULTIPLY_AND_KEEP(d, keeps)                                                   \
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %5, 0; wgmma.fence.sync.aligned;"      \
               "wgmma.mma_async.sync.aligned.m64n8k32.s32.s8.s8 "                     \
               "{%0, %1, %2, %3}, %4, %4, p; wgmma.commit_group.sync.aligned; }"      \
               : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])                       \
               : "l"((in_shared(tile) & 0x3ffff) >> 4 | 1ull << 62 | 64ull << 32),    \
                 "r"(int{keeps})                                                      \
               : "memory")
#define MULTIPLY(d) MULTIPLY_AND_KEEP(d, 1)
#define AWAIT_PRODUCTS ASM("wgmma.wait_group.sync.aligned 0;" ::)

CASE(early_read, 1, 64) {
  const void* map = describe(in, kRows);
  TILE;
  if (threadIdx.x == 0) { full.expect(sizeof tile); LOAD(map, 0, 0); }
  if (mended) full.wait(0); else __syncthreads();
  out[TID] = tile[threadIdx.x];  // BUG early_read race
}
CASE(early_product, 1, 128) {
  const void* map = describe(in, kRows);
  TILE;
  int d[4] = {};
  if (threadIdx.x == 0) { full.expect(sizeof tile); LOAD(map, 0, 0); }
  if (mended) full.wait(0); else __syncthreads();
  MULTIPLY(d);  // BUG early_product race
  AWAIT_PRODUCTS;
  out[TID] = d[0];
}
// One warp loads. One thread of the warpgroup speaks for all four of its warps.
CASE(early_refill, 1, 160) {
  const void* map = describe(in, 2 * kRows);
  TILE;
  int d[4] = {};
  for (int round = 0; round < 2 && threadIdx.x == 128; ++round) {
    if (round != 0) empty.wait(0);
    full.expect(sizeof tile);
    LOAD(map, 0, round * kRows);  // BUG early_refill race
  }
  for (int round = 0; round < 2 && threadIdx.x < 128; ++round) {
    full.wait(round);
    MULTIPLY(d);
    if (mended) AWAIT_PRODUCTS; else ASM("bar.sync 1, 128;" ::);
    if (threadIdx.x == 0) empty.expect(0);
    AWAIT_PRODUCTS;
  }
  out[TID] = d[0];
}
CASE(early_reuse, 1, 32) {
  const void* map = describe(out, kRows);
  TILE;
  for (int i = threadIdx.x; i < kTileWords; i += 32) tile[i] = i;
  sync_all();
  if (threadIdx.x != 0) return;
  STORE("cp.async.bulk.tensor", map, 0);
  if (mended) ASM("cp.async.bulk.wait_group.read 0;" ::);
  *(volatile int*)tile = 1;  // BUG early_reuse race
}
CASE(same_box, 2, 32) {
  const void* map = describe(out, kRows);
  TILE;
  for (int i = threadIdx.x; i < kTileWords; i += 32) tile[i] = i + blockIdx.x;
  sync_all();
  if (threadIdx.x != 0) return;
  if (mended) STORE("cp.reduce.async.bulk.tensor.add", map, 0);
  else STORE("cp.async.bulk.tensor", map, 0);  // BUG same_box race
  ASM("cp.async.bulk.wait_group 0;" ::);
}
CASE(unset_target, 1, 32) {
  const void* map = describe(mended ? out : fresh, kRows);
  TILE;
  for (int i = threadIdx.x; i < kTileWords; i += 32) tile[i] = i;
  sync_all();
  if (threadIdx.x == 0) STORE("cp.reduce.async.bulk.tensor.add", map, 0);  // BUG unset_target unset-read
  ASM("cp.async.bulk.wait_group 0;" ::);
}
CASE(unshared_factor, 1, 128) {
  TILE;
  int d[4] = {};
  for (int i = threadIdx.x; i < kTileWords; i += 128) tile[i] = i;
  sync_all();
  if (threadIdx.x == 0) tile[0] = 7;
  if (mended) sync_all(); else __syncwarp();
  MULTIPLY(d);  // BUG unshared_factor race
  AWAIT_PRODUCTS;
  out[TID] = d[0];
}
CASE(long_tensor, 1, 32) {
  const void* map = describe(in, kWords / 32 + (mended ? 0 : 1));
  TILE;
  if (threadIdx.x == 0) { full.expect(sizeof tile); LOAD(map, 0, 100); }  // BUG long_tensor out-of-bounds
  full.wait(0);
}
CASE(odd_corner, 1, 32) {
  const void* map = describe(in, kRows);
  TILE;
  if (threadIdx.x == 0) { full.expect(sizeof tile); LOAD(map, mended ? 4 : 3, 0); }  // BUG odd_corner misaligned
  full.wait(0);
}
CASE(other_rank, 1, 32) {
  const void* map = describe(in, kRows, mended ? 0 : 1);
  TILE;
  if (threadIdx.x == 0) { full.expect(sizeof tile); LOAD(map, 0, 0); }  // BUG other_rank trap
  full.wait(0);
}
CASE(unset_sum, 1, 128) {
  TILE;
  int d[4] = {fresh[0], fresh[1], fresh[2], fresh[3]};  // BUG unset_sum unset-read
  for (int i = threadIdx.x; i < kTileWords; i += 128) tile[i] = i;
  sync_all();
  MULTIPLY_AND_KEEP(d, !mended);
  AWAIT_PRODUCTS;
  out[TID] = d[0];
}
CASE(empty_tile, 1, 128) {
  TILE;
  int d[4] = {};
  for (int i = threadIdx.x; i < kTileWords && mended; i += 128) tile[i] = i;
  sync_all();
  MULTIPLY(d);  // BUG empty_tile unset-read
  AWAIT_PRODUCTS;
  out[TID] = d[0];
}
// clang-format on
