// Occupancy and launch legality.
#include <cuda_occupancy.h>

#include <algorithm>
#include <climits>
#include <random>

#include "shared/gpu/launch_check.h"
#include "shared/gpu/occupancy.h"
#include "shared/gpu/presets.h"
#include "tests/support/catch.h"

namespace warpsim::gpu {
namespace {

const Gpu& h100() { return preset_named("h100"); }

cudaOccResult toolkit_occupancy(const Gpu& gpu, const BlockDemand& block) {
  const Architecture& architecture = gpu.architecture;
  cudaOccDeviceProp device;
  device.computeMajor = architecture.major;
  device.computeMinor = architecture.minor;
  device.maxThreadsPerBlock = architecture.max_threads_per_block;
  device.maxThreadsPerMultiprocessor = architecture.max_threads_per_sm;
  device.regsPerBlock = architecture.max_registers_per_block;
  device.regsPerMultiprocessor = architecture.registers_per_sm;
  device.warpSize = kWarpSize;
  device.sharedMemPerBlock = architecture.max_shared_bytes_per_block;
  device.sharedMemPerMultiprocessor = architecture.shared_bytes_per_sm;
  device.sharedMemPerBlockOptin = architecture.max_shared_bytes_per_block_opt_in;
  device.reservedSharedMemPerBlock = architecture.reserved_shared_bytes_per_block;
  device.numSms = gpu.sm_count;

  cudaOccFuncAttributes kernel;
  kernel.maxThreadsPerBlock = architecture.max_threads_per_block;
  kernel.numRegs = block.registers_per_thread;
  kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  kernel.maxDynamicSharedSizeBytes = architecture.max_shared_bytes_per_block_opt_in;

  cudaOccDeviceState state;
  if (block.carve_out_percent) {
    state.carveoutConfig = static_cast<int>(*block.carve_out_percent);
  }
  cudaOccResult result{};
  REQUIRE(cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state, block.threads,
                                                  block.shared_bytes) == CUDA_OCC_SUCCESS);
  return result;
}

/// Small demands are as likely as large ones, so that every limit gets to bind.
BlockDemand random_demand(std::mt19937& random) {
  const auto up_to = [&](uint32_t most, uint32_t halvings) {
    const uint32_t bound = most >> (random() % halvings);
    return static_cast<uint32_t>(random() % (bound + 1));
  };
  return {.threads = 1 + up_to(1100, 5),
          .registers_per_thread = 16 + up_to(239, 5),
          .shared_bytes = up_to(240000, 10)};
}

TEST_CASE("occupancy and each of its limits equal the toolkit's calculator") {
  constexpr std::array kFactors = {OCC_LIMIT_WARPS, OCC_LIMIT_BLOCKS, OCC_LIMIT_REGISTERS,
                                   OCC_LIMIT_SHARED_MEMORY};
  std::mt19937 random(1);
  for (const Gpu& gpu : presets()) {
    for (int trial = 0; trial < 10000; ++trial) {
      BlockDemand block = random_demand(random);
      if (trial % 2 == 1) {
        block.carve_out_percent = random() % 101;
      }
      CAPTURE(gpu.id, block.threads, block.registers_per_thread, block.shared_bytes,
              block.carve_out_percent.value_or(100));
      const Occupancy ours = occupancy_of(gpu.architecture, block);
      const cudaOccResult theirs = toolkit_occupancy(gpu, block);
      REQUIRE(int64_t{ours.blocks_per_sm} == theirs.activeBlocksPerMultiprocessor);
      REQUIRE((theirs.limitingFactors & kFactors.at(static_cast<size_t>(ours.limited_by))) != 0);
      if (ours.blocks_by_threads != 0) {
        REQUIRE(int64_t{ours.blocks_by_threads} == theirs.blockLimitWarps);
        REQUIRE(int64_t{ours.blocks_by_slots} == theirs.blockLimitBlocks);
        REQUIRE(int64_t{ours.blocks_by_registers} == theirs.blockLimitRegs);
        REQUIRE(std::min<int64_t>(ours.blocks_by_shared_memory, INT_MAX) ==
                theirs.blockLimitSharedMem);
      }
    }
  }
}

TEST_CASE("a launch is legal exactly when a block fits on an SM") {
  std::mt19937 random(2);
  for (int trial = 0; trial < 5000; ++trial) {
    const BlockDemand block = random_demand(random);
    const Gpu& gpu = presets()[trial % presets().size()];
    CAPTURE(gpu.id, block.threads, block.registers_per_thread, block.shared_bytes);
    const LaunchShape shape{{1}, {static_cast<uint32_t>(block.threads)}, block.shared_bytes};
    const KernelDemand kernel{.registers_per_thread = block.registers_per_thread,
                              .max_dynamic_shared_bytes = block.shared_bytes};
    REQUIRE(check_launch(gpu, shape, kernel).has_value() ==
            (toolkit_occupancy(gpu, block).activeBlocksPerMultiprocessor == 0));
  }
}

TEST_CASE("the P100 refuses a block that only its own two partitions could hold") {
  // 6,400 registers a warp: two halves of 65,536 serve 10 warps, and four quarters 8.
  const Architecture& p100 = preset_named("p100").architecture;
  CHECK(occupancy_of(p100, {32, 200}).blocks_per_sm == 10);
  CHECK(occupancy_of(preset_named("gtx1080").architecture, {32, 200}).blocks_per_sm == 8);
  CHECK(occupancy_of(p100, {9 * 32, 200}).blocks_per_sm == 0);
}

TEST_CASE("occupancy names the limit that binds") {
  const auto [block, blocks, percent, limit] =
      GENERATE(table<BlockDemand, uint32_t, double, std::string>({
          {{256, 8, 0}, 8, 100, "threads"},
          {{256, 32, 0}, 8, 100, "threads"},
          {{32, 16, 0}, 32, 50, "blocks"},
          {{256, 33, 0}, 6, 75, "registers"},
          {{32, 16, 10000}, 20, 31.25, "shared memory"},
          {{0, 16, 0}, 0, 0, "threads"},
          {{32, 256, 0}, 0, 0, "registers"},
          {{32, 16, UINT64_MAX}, 0, 0, "shared memory"},
      }));
  CAPTURE(block.threads, block.registers_per_thread, block.shared_bytes);
  const Occupancy occupancy = occupancy_of(h100().architecture, block);
  CHECK(occupancy.blocks_per_sm == blocks);
  CHECK(occupancy.percent == percent);
  CHECK(std::string(name_of(occupancy.limited_by)) == limit);
}

void expect_illegal(const LaunchShape& shape, const KernelDemand& kernel, LaunchLimit limit,
                    const std::string& cause, const std::string& remedy) {
  CAPTURE(cause);
  const std::optional<IllegalLaunch> illegal = check_launch(h100(), shape, kernel);
  REQUIRE(illegal);
  CHECK(illegal->limit == limit);
  CHECK(illegal->diagnostic.kind == DiagnosticKind::IllegalLaunch);
  CHECK_THAT(illegal->diagnostic.cause, has_text(cause));
  CHECK_THAT(illegal->diagnostic.remedy, has_text(remedy));
}

TEST_CASE("an illegal shape is told which limit it passes, and by how much") {
  using enum LaunchLimit;
  expect_illegal({{0}, {32}}, {}, EmptyShape, "no blocks", "Round");
  expect_illegal({{1}, {32, 0}}, {}, EmptyShape, "no threads", "threads");
  expect_illegal({{1}, {1, 1, 65}}, {}, BlockDimension, "65 threads in z, 1 more than the 64",
                 "smaller blocks");
  expect_illegal({{1}, {1U << 31, 1U << 31, 4}}, {}, BlockDimension, "in x", "smaller blocks");
  expect_illegal({{1}, {64, 32}}, {}, BlockThreads, "2,048 threads, 1,024 more than the 1,024",
                 "smaller blocks");
  expect_illegal({{1, 65536}, {1}}, {}, GridDimension, "in y, 1 more than the 65,535", "in x");
  CHECK_FALSE(check_launch(h100(), {{2147483647, 65535, 65535}, {16, 1, 64}, 49152}, {}));
}

TEST_CASE("a kernel's bounds and registers limit its blocks") {
  using enum LaunchLimit;
  expect_illegal({{1}, {256}}, {.max_threads_per_block = 128}, LaunchBounds,
                 "128 more than the 128", "__launch_bounds__");
  expect_illegal({{1}, {64}}, {.required_block = Dim3{8, 8}}, LaunchBounds, "exactly (8, 8)",
                 "compiled for");
  // 72 registers make 2,304 a warp, so a quarter of 65,536 serves 7 warps.
  expect_illegal({{1}, {1024}}, {.registers_per_thread = 72}, Registers, "128 more than the 896",
                 "__launch_bounds__(1024)");
  CHECK(max_threads_per_block(h100().architecture, {.registers_per_thread = 72}) == 896);
  CHECK(max_threads_per_block(h100().architecture, {.max_threads_per_block = 128}) == 128);
}

TEST_CASE("too much shared memory suggests opting in, where that would help") {
  using enum LaunchLimit;
  expect_illegal({{1}, {32}, 49153}, {}, SharedMemory, "1 more than the 49,152",
                 "cudaFuncAttributeMaxDynamicSharedMemorySize, 49153");
  expect_illegal({{1}, {32}, 49152}, {.static_shared_bytes = 152}, SharedMemory,
                 "152 more than the 49,000", "Opt in");
  expect_illegal({{1}, {32}, 2000}, {.max_dynamic_shared_bytes = 1000}, SharedMemory, "opted in to",
                 "Opt in");
  expect_illegal({{1}, {32}, UINT64_MAX}, {.static_shared_bytes = 16}, SharedMemory, "asks for",
                 "at most 232,448 bytes");
  expect_illegal({{1}, {32}}, {.static_shared_bytes = 232449}, SharedMemory,
                 "1 more than the 232,448", "smaller");
  CHECK_FALSE(check_launch(h100(), {{1}, {32}, 100000}, {.max_dynamic_shared_bytes = 100000}));
}

}  // namespace
}  // namespace warpsim::gpu
