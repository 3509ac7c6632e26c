// flags: -gencode arch=compute_90a,code=[sm_90a,compute_90a] -lcuda
// Hopper's bulk copies: tensor maps, multicasts, reductions, and stores to other blocks.
#include <cuda.h>

#include <string>

#include "kit.h"

constexpr int kTileBytes = 8192;
constexpr int kTensorBytes = 1 << 17;

struct Corner {
  int at[5];
};

__device__ unsigned in_shared(const void* p) {
  return static_cast<unsigned>(__cvta_generic_to_shared(p));
}

__device__ unsigned block_rank() {
  unsigned rank;
  asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(rank));
  return rank;
}

__device__ unsigned in_block(const void* p, unsigned rank) {
  unsigned address;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(address) : "r"(in_shared(p)), "r"(rank));
  return address;
}

__device__ void sync_cluster() {
  asm volatile("fence.proxy.async; barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

struct Tile {
  alignas(1024) unsigned words[kTileBytes / 4];
  uint64_t barrier;

  __device__ void prepare(const unsigned* values, unsigned expected_bytes) {
    for (int i = threadIdx.x; i < kTileBytes / 4; i += blockDim.x) {
      words[i] = values != nullptr ? values[i] : 0xeeeeeeee;
    }
    if (threadIdx.x == 0) {
      asm volatile(
          "mbarrier.init.shared.b64 [%0], 1;"
          "mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(in_shared(&barrier)),
          "r"(expected_bytes)
          : "memory");
    }
    sync_cluster();
  }

  // A wrong count of bytes shows as a last word of 0, and not as a hang.
  __device__ void wait_and_show(unsigned* out) {
    sync_cluster();
    unsigned is_over = 0;
    for (int tries = 0; tries < 1000 && is_over == 0; ++tries) {
      asm volatile(
          "{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0, 1000;"
          "selp.u32 %0, 1, 0, p; }"
          : "=r"(is_over)
          : "r"(in_shared(&barrier))
          : "memory");
    }
    for (int i = threadIdx.x; i < kTileBytes / 4; i += blockDim.x) {
      out[block_rank() * kTileBytes / 4 + i] = i + 1 == kTileBytes / 4 ? is_over : words[i];
    }
    sync_cluster();
  }
};

__device__ void wait_for_stores() {
  asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory");
}

#define COPY(text)                                                                      \
  asm volatile(text ::"l"(map), "r"(in_shared(tile.words) + offset),                    \
               "r"(in_shared(&tile.barrier)), "r"(c.at[0]), "r"(c.at[1]), "r"(c.at[2]), \
               "r"(c.at[3]), "r"(c.at[4])                                               \
               : "memory")
#define BY_RANK(form)                         \
  switch (rank) {                             \
    case 1:                                   \
      COPY(form("1d", "%3"));                 \
      break;                                  \
    case 2:                                   \
      COPY(form("2d", "%3, %4"));             \
      break;                                  \
    case 3:                                   \
      COPY(form("3d", "%3, %4, %5"));         \
      break;                                  \
    case 4:                                   \
      COPY(form("4d", "%3, %4, %5, %6"));     \
      break;                                  \
    default:                                  \
      COPY(form("5d", "%3, %4, %5, %6, %7")); \
  }
#define PREFETCH(d, at) "cp.async.bulk.prefetch.tensor." d ".L2.global.tile [%0, {" at "}];"
#define LOAD(d, at)                                            \
  "cp.async.bulk.tensor." d                                    \
  ".shared::cluster.global.tile.mbarrier::complete_tx::bytes " \
  "[%1], [%0, {" at "}], [%2];"
#define STORE(d, at) \
  "cp.async.bulk.tensor." d ".global.shared::cta.bulk_group [%0, {" at "}], [%1];"
#define REDUCE(operation)                                        \
  "cp.reduce.async.bulk.tensor.2d.global.shared::cta." operation \
  ".tile.bulk_group [%0, {%3, %4}], [%1];"

__global__ void load(unsigned* out, const __grid_constant__ CUtensorMap own, int rank, Corner c,
                     unsigned bytes, unsigned offset) {
  __shared__ Tile tile;
  const CUtensorMap* map = &own;
  tile.prepare(nullptr, bytes);
  if (threadIdx.x == 0) {
    BY_RANK(PREFETCH)
    BY_RANK(LOAD)
  }
  tile.wait_and_show(out);
}

const char* const kOperations[] = {"store", "add", "min", "max", "inc", "dec", "and", "or", "xor"};

__global__ void store(const unsigned* values, const __grid_constant__ CUtensorMap own, int rank,
                      Corner c, int operation) {
  __shared__ Tile tile;
  const CUtensorMap* map = &own;
  const unsigned offset = 0;
  tile.prepare(values, 0);
  if (threadIdx.x != 0) {
    return;
  }
  // clang-format off
  switch (operation) {
    case 0: BY_RANK(STORE) break;
    case 1: COPY(REDUCE("add")); break;
    case 2: COPY(REDUCE("min")); break;
    case 3: COPY(REDUCE("max")); break;
    case 4: COPY(REDUCE("inc")); break;
    case 5: COPY(REDUCE("dec")); break;
    case 6: COPY(REDUCE("and")); break;
    case 7: COPY(REDUCE("or")); break;
    default: COPY(REDUCE("xor"));
  }
  // clang-format on
  wait_for_stores();
}

// Blocks 0, 1 and 3 get a box and some plain bytes from block 2.
__global__ void __cluster_dims__(4)
    multicast(unsigned* out, const __grid_constant__ CUtensorMap map, const unsigned* plain) {
  __shared__ Tile tile;
  tile.prepare(nullptr, block_rank() == 2 ? 0 : 2048 + 512);
  if (block_rank() == 2 && threadIdx.x == 0) {
    asm volatile(
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
        ".multicast::cluster [%0], [%2, {32, 3}], [%1], %4;"
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"
        ".L2::cache_hint [%0 + 4096], [%3], 512, [%1], %4, %5;" ::"r"(in_shared(tile.words)),
        "r"(in_shared(&tile.barrier)), "l"(&map), "l"(plain), "h"(uint16_t{0b1011}),
        "l"(0x1000000000000000)
        : "memory");
  }
  tile.wait_and_show(out);
}

// Builds its map from zeros, as Triton's kernels do.
__global__ void describe(unsigned* out, CUtensorMap* map, const void* tensor) {
  __shared__ Tile tile;
  __shared__ alignas(128) unsigned draft[32];
  draft[threadIdx.x] = 0;
  __syncwarp();
#define REPLACE(field, type, operands) \
  "tensormap.replace.tile." field ".shared::cta.b1024." type " [%0], " operands ";"
  if (threadIdx.x == 0) {
    // clang-format off
    asm volatile(REPLACE("global_address", "b64", "%1") REPLACE("rank", "b32", "1")
                 REPLACE("box_dim", "b32", "0, 32") REPLACE("box_dim", "b32", "1, 16")
                 REPLACE("global_dim", "b32", "0, 56") REPLACE("global_dim", "b32", "1, %2")
                 REPLACE("global_stride", "b64", "0, %3") REPLACE("element_stride", "b32", "0, 1")
                 REPLACE("element_stride", "b32", "1, 2") REPLACE("elemtype", "b32", "10")
                 REPLACE("interleave_layout", "b32", "0") REPLACE("swizzle_mode", "b32", "2")
                 REPLACE("fill_mode", "b32", "1")
                 ::"r"(in_shared(draft)), "l"(tensor), "r"(20), "l"(uint64_t{160}) : "memory");
    // clang-format on
  }
  __syncwarp();
  asm volatile(
      "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned "
      "[%0], [%1], 128; fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" ::"l"(map),
      "r"(in_shared(draft))
      : "memory");
  tile.prepare(nullptr, 512);
  const Corner c{32, 8};
  const unsigned offset = 0;
  if (threadIdx.x == 0) {
    COPY(LOAD("2d", "%3, %4"));
  }
  tile.wait_and_show(out);
}

// Each form has 256 bytes.
__global__ void reduce_bytes(unsigned* to, const unsigned* values) {
  __shared__ Tile tile;
  tile.prepare(values, 0);
  int at = 0;
#define INTO_GLOBAL(form)                                                 \
  asm volatile("cp.reduce.async.bulk.global.shared::cta.bulk_group." form \
               " [%0], [%1], 256;" ::"l"(to + at),                        \
               "r"(in_shared(tile.words + at))                            \
               : "memory");                                               \
  at += 64;
  // clang-format off
  if (threadIdx.x == 0) {
    INTO_GLOBAL("add.u32") INTO_GLOBAL("add.s32") INTO_GLOBAL("add.u64") INTO_GLOBAL("add.f32")
    INTO_GLOBAL("add.f64") INTO_GLOBAL("add.noftz.f16") INTO_GLOBAL("add.noftz.bf16")
    INTO_GLOBAL("min.u32") INTO_GLOBAL("min.s32") INTO_GLOBAL("min.u64") INTO_GLOBAL("min.s64")
    INTO_GLOBAL("min.f16") INTO_GLOBAL("min.bf16") INTO_GLOBAL("max.u32") INTO_GLOBAL("max.s32")
    INTO_GLOBAL("max.u64") INTO_GLOBAL("max.s64") INTO_GLOBAL("max.f16") INTO_GLOBAL("max.bf16")
    INTO_GLOBAL("inc.u32") INTO_GLOBAL("dec.u32") INTO_GLOBAL("and.b32") INTO_GLOBAL("or.b32")
    INTO_GLOBAL("xor.b32") INTO_GLOBAL("and.b64") INTO_GLOBAL("or.b64") INTO_GLOBAL("xor.b64")
    wait_for_stores();
  }
  // clang-format on
}

// Block 0 changes the tile of block 1, in a place of its own for each form.
__global__ void __cluster_dims__(2) send(unsigned* out, const unsigned* values) {
  __shared__ Tile tile;
  constexpr unsigned kBytes = 11 * 64 + 32 * (10 * 4 + 8 + 4 + 8 + 8 + 16 + 16);
  tile.prepare(values + block_rank() * kTileBytes / 4, block_rank() * kBytes);
  const unsigned barrier = in_block(&tile.barrier, 1);
  unsigned to = in_block(tile.words, 1);
#define SIGNALS ".mbarrier::complete_tx::bytes."
#define INTO_BLOCK(form)                                                         \
  if (threadIdx.x == 0) {                                                        \
    asm volatile("cp.reduce.async.bulk.shared::cluster.shared::cta" SIGNALS form \
                 " [%0], [%1], 64, [%2];" ::"r"(to),                             \
                 "r"(in_shared(tile.words)), "r"(barrier)                        \
                 : "memory");                                                    \
  }                                                                              \
  to += 64;
#define FROM_LANE(name, form, value, bytes)                                                      \
  asm volatile(name ".shared::cluster" SIGNALS form " [%0], " value                              \
                    ", [%1];" ::"r"(to + threadIdx.x * bytes),                                   \
               "r"(barrier), "r"(word), "r"(~word), "l"(word * 0x123456789ull), "f"(word * 0.5f) \
               : "memory");                                                                      \
  to += 32 * bytes;
#define RED(form) FROM_LANE("red.async.relaxed.cluster", form, "%2", 4)
  // clang-format off
  if (block_rank() == 0) {
    const unsigned word = tile.words[threadIdx.x];
    INTO_BLOCK("add.u32") INTO_BLOCK("add.s32") INTO_BLOCK("add.u64") INTO_BLOCK("min.u32")
    INTO_BLOCK("min.s32") INTO_BLOCK("max.s32") INTO_BLOCK("inc.u32") INTO_BLOCK("dec.u32")
    INTO_BLOCK("and.b32") INTO_BLOCK("or.b32") INTO_BLOCK("xor.b32")
    RED("add.u32") RED("min.u32") RED("min.s32") RED("max.u32") RED("max.s32") RED("inc.u32")
    RED("dec.u32") RED("and.b32") RED("or.b32") RED("xor.b32")
    FROM_LANE("red.async.relaxed.cluster", "add.u64", "%4", 8)
    FROM_LANE("st.async", "f32", "%5", 4)
    FROM_LANE("st.async.weak", "b64", "%4", 8)
    FROM_LANE("st.async", "v2.u32", "{%2, %3}", 8)
    FROM_LANE("st.async", "v4.b32", "{%3, %2, %2, %3}", 16)
    FROM_LANE("st.async", "v2.b64", "{%4, %4}", 16)
  }
  // clang-format on
  tile.wait_and_show(out);
}

constexpr auto kBytes = CU_TENSOR_MAP_DATA_TYPE_UINT8;
constexpr auto kHalves = CU_TENSOR_MAP_DATA_TYPE_FLOAT16;
constexpr auto kWords = CU_TENSOR_MAP_DATA_TYPE_UINT32;
constexpr unsigned kElementBytes[] = {1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4};

struct Shape {
  int type = kHalves;
  std::vector<cuuint64_t> sizes = {100, 40};
  std::vector<cuuint32_t> box = {32, 16};
  int swizzle = 0;
  std::vector<cuuint32_t> steps = {1, 1, 1, 1, 1, 1};
  int fill = 0;
  std::vector<cuuint64_t> strides = {1024, 8192, 32768, 65536, 65536};

  CUresult encode(CUtensorMap& map, void* tensor) const {
    return cuTensorMapEncodeTiled(
        &map, CUtensorMapDataType(type), sizes.size(), tensor, sizes.data(), strides.data(),
        box.data(), steps.data(), CU_TENSOR_MAP_INTERLEAVE_NONE, CUtensorMapSwizzle(swizzle),
        CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CUtensorMapFloatOOBfill(fill));
  }

  unsigned bytes() const {
    unsigned count = kElementBytes[type];
    for (size_t axis = 0; axis < box.size(); ++axis) {
      count *= axis == 0 ? box[0] : (box[axis] + steps[axis] - 1) / steps[axis];
    }
    return count;
  }
};

// Any bits, among them many subnormal numbers, ties and NaNs.
std::vector<unsigned> noise(size_t bytes, uint64_t seed) {
  std::vector<unsigned> words = draw<unsigned>(bytes / 4, ~0U, seed);
  Rng rng{seed + 100};
  for (unsigned& word : words) {
    const unsigned kind = rng.next() % 16;
    word = kind < 4    ? word & 0x807f83ff
           : kind == 4 ? word | 0x7ff07f80
           : kind == 5 ? word << 12
                       : word;
  }
  return words;
}

void show_load(const std::string& name, const Shape& shape, Corner corner, unsigned offset = 0) {
  Buffer<unsigned> tensor(noise(kTensorBytes, 1)), out(kTileBytes / 4);
  CUtensorMap map;
  if (shape.encode(map, out) != CUDA_SUCCESS || cuTensorMapReplaceAddress(&map, tensor) != 0) {
    std::printf("load %s = refused\n", name.c_str());
    return;
  }
  load<<<1, 64>>>(out, map, shape.sizes.size(), corner, shape.bytes(), offset);
  exact(("load " + name).c_str(), out);
}

void show_store(const std::string& name, const Shape& shape, Corner corner, int operation = 0) {
  Buffer<unsigned> tensor(noise(kTensorBytes, 1)), values(noise(kTileBytes, 2));
  CUtensorMap map;
  shape.encode(map, tensor);
  store<<<1, 64>>>(values, map, shape.sizes.size(), corner, operation);
  exact((kOperations[operation] + (" " + name)).c_str(), tensor);
}

void show_both(const std::string& name, const Shape& shape, Corner corner) {
  show_load(name, shape, corner);
  show_store(name, shape, corner);
}

void boxes() {
  show_both("1d", {kWords, {300}, {64}}, {260});
  show_both("3d", {kWords, {20, 7, 5}, {8, 4, 3}, 1}, {16, 5, 3});
  show_both("4d", {kHalves, {40, 7, 4, 2}, {32, 4, 2, 2}, 2}, {16, 5, 1, 1});
  show_both("5d", {kBytes, {128, 6, 4, 2, 2}, {128, 3, 2, 2, 2}, 3}, {0, 2, 3, 0, 0});
  show_both("an edge within 16 bytes", {kHalves, {99, 40}}, {80, 30});
  show_both("every third row", {kHalves, {100, 40}, {32, 16}, 0, {1, 3}}, {8, 30});
  show_both("an ignored first step", {kHalves, {100, 40}, {32, 16}, 0, {2, 1}}, {80, 3});
  show_load("before the start", {}, {-8, -3});
  show_load("outside", {}, {800, 3});
  for (int swizzle = 1; swizzle < 4; ++swizzle) {
    const std::string name = "swizzle " + std::to_string(16 << swizzle);
    show_both(name, {kHalves, {100, 40}, {8U << swizzle, 19}, swizzle}, {8, 2});
    show_both(name + " with short rows", {kHalves, {100, 40}, {8, 19}, swizzle}, {8, 2});
    show_load(name + " off its period", {kHalves, {100, 40}, {8U << swizzle, 19}, swizzle}, {},
              384);
  }
  for (int type = 0; type <= CU_TENSOR_MAP_DATA_TYPE_TFLOAT32_FTZ; ++type) {
    const std::string name = "type " + std::to_string(type);
    show_both(name, {type}, {80, 4});
    show_load(name + " filled with NaN", {type, {100, 40}, {32, 16}, 0, {1, 1}, 1}, {80, 30});
    const int operations = type < 2 ? 0 : type == 2 ? 8 : type < 7 || type == 9 ? 3 : 1;
    for (int operation = type == CU_TENSOR_MAP_DATA_TYPE_INT64 ? 2 : 1; operation <= operations;
         ++operation) {
      show_store(name, {type}, {80, 4}, operation);
    }
  }
}

void refusals() {
  Buffer<char> tensor(64);
  CUtensorMap map;
  const auto show = [&](const char* name, const Shape& shape, int offset = 0) {
    std::printf("%s = %d\n", name, shape.encode(map, tensor + offset));
  };
  const auto with_stride = [](cuuint64_t stride) {
    Shape shape;
    shape.strides[0] = stride;
    return shape;
  };
  show("misaligned", {}, 8);
  show("six dimensions", {kBytes, {16, 1, 1, 1, 1, 1}, {16, 1, 1, 1, 1, 1}});
  show("empty", {kHalves, {0, 4}});
  show("longest", {kHalves, {100, 1ULL << 32}});
  show("too long", {kHalves, {100, (1ULL << 32) + 1}});
  show("empty box", {kHalves, {100, 40}, {32, 0}});
  show("long box", {kHalves, {100, 40}, {32, 257}});
  show("box beyond the tensor", {kHalves, {8, 8}, {64, 64}});
  show("box of 224 KiB", {kWords, {100, 40}, {256, 224}});
  show("box of 228 KiB", {kWords, {100, 40}, {256, 228}});
  show("box of 229 KiB", {kWords, {100, 40}, {256, 229}});
  show("odd row", {kHalves, {100, 40}, {12, 4}});
  show("no step", {kHalves, {100, 40}, {32, 4}, 0, {1, 0}});
  show("long step", {kHalves, {100, 40}, {32, 4}, 0, {1, 9}});
  show("odd stride", with_stride(200));
  show("short stride", with_stride(16));
  show("no stride", with_stride(0));
  show("long stride", with_stride(1ULL << 40));
  std::printf("misaligned anew = %d\n", cuTensorMapReplaceAddress(&map, tensor + 8));
}

int main() {
  refusals();
  boxes();
  Buffer<unsigned> tensor(noise(kTensorBytes, 1)), values(noise(2 * kTileBytes, 2)),
      out(kTileBytes);
  CUtensorMap map;
  Shape{kHalves, {100, 40}, {64, 16}, 3}.encode(map, tensor);
  multicast<<<4, 64>>>(out, map, values);
  exact("multicast", out);
  describe<<<1, 32>>>(out, Buffer<CUtensorMap>(1), tensor);
  exact("a kernel's own map", out);
  send<<<2, 32>>>(out, values);
  exact("sent to a block", out);
  reduce_bytes<<<1, 32>>>(tensor, values);
  exact("reduced bytes", tensor);
}
