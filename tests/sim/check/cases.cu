// Bugs, each with a correct twin: `cases NAME` runs the bug, and `cases NAME mended` the twin.
// A comment "BUG name kind" marks the line that the finding has to name. IDIOM marks a correct
// case.
#include <cooperative_groups.h>
#include <cuda_awbarrier_primitives.h>
#include <cuda_pipeline.h>

#include <cstdio>
#include <cuda/atomic>
#include <string>
#include <utility>
namespace cg = cooperative_groups;

#define KERNEL(name) __global__ void name(int* out, int* in, bool mended)
#define TID (blockIdx.x * blockDim.x + threadIdx.x)
constexpr unsigned kAll = 0xffffffff;
constexpr int kWords = 4096;
__constant__ int table[16];

// clang-format off
KERNEL(constant_overrun) { out[TID] = table[threadIdx.x % (mended ? 16 : 17)]; }  // BUG constant_overrun out-of-bounds
KERNEL(second_array) {
  __shared__ int first[32], second[32];
  second[threadIdx.x] = 2;
  first[threadIdx.x + !mended] = 1;  // BUG second_array out-of-bounds
  __syncthreads();
  out[TID] = first[31] + second[31 - threadIdx.x];
}
KERNEL(heap_overrun) {
  int* mine = static_cast<int*>(malloc(16));
  ((volatile int*)mine)[mended ? 3 : 4] = 1;  // BUG heap_overrun out-of-bounds
  free(mine);
}
KERNEL(reused_tile) {
  __shared__ int tile[64];
  for (int round = 0; round < 2; ++round) {
    tile[threadIdx.x] = in[round * 64 + threadIdx.x];  // BUG reused_tile race
    __syncthreads();
    out[TID] += tile[63 - threadIdx.x];
    if (mended) __syncthreads();
  }
}
KERNEL(half_a_warp) {
  __shared__ int line[32];
  line[threadIdx.x] = in[TID];
  __syncwarp(mended ? kAll : threadIdx.x < 16 ? 0xffff : 0xffff0000);
  out[TID] = line[31 - threadIdx.x];  // BUG half_a_warp race
}
KERNEL(across_blocks) {
  out[TID] = in[TID];
  __syncthreads();
  in[TID] = out[mended ? TID ^ 1 : TID ^ 64];  // BUG across_blocks race
}
KERNEL(cleared_late) {
  __shared__ int total;
  if (threadIdx.x == 0) total = 0;
  if (mended) __syncthreads();
  atomicAdd(&total, 1);  // BUG cleared_late race
  __syncthreads();
  out[TID] = total;
}
KERNEL(narrow_atomic) {
  if (mended) atomicAdd(out, in[TID]);
  else atomicAdd_block(out, in[TID]);  // BUG narrow_atomic race
}
KERNEL(different_values) { out[0] = mended ? 1 : in[TID]; }  // BUG different_values race

// Block 0 hands a value to block 1, with these fences on either side.
enum Fence { kNone, kBlock, kCluster, kDevice };
__device__ void fence(Fence kind) {
  if (kind == kBlock) __threadfence_block();
  if (kind == kCluster) asm volatile("fence.acq_rel.cluster;" ::: "memory");
  if (kind == kDevice) __threadfence();
}
__device__ void send(int* out, Fence kind) { out[1] = 7; fence(kind); *(volatile int*)out = 1; }
__device__ void await(int* out, Fence kind) { while (*(volatile int*)out == 0) {} fence(kind); }
KERNEL(no_release) {
  if (blockIdx.x == 0) return send(out, mended ? kDevice : kNone);
  await(out, kDevice);
  in[0] = out[1];  // BUG no_release race
}
KERNEL(narrow_fence) {
  if (blockIdx.x == 0) return send(out, mended ? kDevice : kBlock);
  await(out, kDevice);
  in[0] = out[1];  // BUG narrow_fence race
}
KERNEL(no_acquire) {
  if (blockIdx.x == 0) return send(out, kDevice);
  await(out, mended ? kDevice : kNone);
  in[0] = out[1];  // BUG no_acquire race
}
KERNEL(relaxed_flag) {
  cuda::atomic_ref<int, cuda::thread_scope_device> flag(out[0]);
  if (blockIdx.x == 0) {
    out[1] = 7;
    return mended ? flag.store(1, cuda::memory_order_release) : flag.store(1, cuda::memory_order_relaxed);
  }
  while (flag.load(cuda::memory_order_acquire) == 0) {}
  in[0] = out[1];  // BUG relaxed_flag race
}
KERNEL(spin_lock) {
  for (bool done = false; !done;) {
    if (atomicCAS(out, 0, 1) != 0) continue;
    out[1] += 1;  // BUG spin_lock race
    if (mended) __threadfence();
    atomicExch(out, 0);
    done = true;
  }
}
KERNEL(last_block) {
  __shared__ bool is_last;
  out[1 + TID] = in[TID];
  if (mended) __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) is_last = atomicAdd(out, 1) == gridDim.x - 1;
  __syncthreads();
  for (int i = threadIdx.x; is_last && i < 128; i += 64) in[1024 + threadIdx.x] += out[1 + i];  // BUG last_block race
}
KERNEL(copy_in_flight) {
  __shared__ int stages[2][32];
  for (int stage = 0; stage < 2; ++stage) {
    __pipeline_memcpy_async(&stages[stage][threadIdx.x], in + stage * 32 + threadIdx.x, 4);
    __pipeline_commit();
  }
  __pipeline_wait_prior(1);
  out[TID] = stages[mended ? 0 : 1][threadIdx.x];  // BUG copy_in_flight race
}
KERNEL(named_barrier) {
  __shared__ int line[32];
  if (threadIdx.x < 32) {
    if (!mended) asm volatile("bar.arrive 1, 64;" ::: "memory");
    line[threadIdx.x] = in[TID];
    if (mended) asm volatile("bar.arrive 1, 64;" ::: "memory");
  } else {
    asm volatile("bar.sync 1, 64;" ::: "memory");
    out[TID] = line[threadIdx.x - 32];  // BUG named_barrier race
  }
}
KERNEL(unset_counter) {
  __shared__ int counts[2];
  if (threadIdx.x < (mended ? 2 : 1)) counts[threadIdx.x] = 0;
  __syncthreads();
  out[TID] = atomicAdd(&counts[threadIdx.x % 2], 1);  // BUG unset_counter unset-read
}
KERNEL(two_barriers) {
  if (mended || threadIdx.x < 32) {
    out[TID] = 1;
    __syncthreads();  // BUG two_barriers sync
    in[TID] = 2;
  } else {
    atomicAdd(out + TID, 3);
    __syncthreads();
    atomicAdd(in + TID, 4);
  }
}
KERNEL(missing_lanes) {
  int value = in[TID];
  if (threadIdx.x < 16) value = __shfl_sync(mended ? 0xffff : kAll, value, 0);  // BUG missing_lanes sync
  out[TID] = value;
}

KERNEL(middle_lane) {
  __shared__ int value;
  if (threadIdx.x == 0) value = in[0];
  __syncwarp();
  out[TID] = value;
  if (mended || threadIdx.x != 13) __syncwarp(mended ? kAll : kAll - (1 << 13));
  if (threadIdx.x == 0) value = in[1];  // BUG middle_lane race
  __syncthreads();
  in[64 + TID] = value;
}
// Four warps read, and warp 0 writes once it has met the others, or all but warp 1.
__device__ void overwrite_early(int* place, int* out, bool mended) {
  if (threadIdx.x == 0) *place = 1;
  __syncthreads();
  out[1 + TID] = *place;
  if (mended || threadIdx.x / 32 != 1) asm volatile("bar.sync 1, %0;" :: "r"(mended ? 128 : 96) : "memory");
  if (threadIdx.x == 0) *place = 2;  // BUG middle_warp race, BUG middle_warp_global race
  __syncthreads();
  out[1 + TID] += *place;
}
KERNEL(middle_warp) { __shared__ int value; overwrite_early(&value, out, mended); }
KERNEL(middle_warp_global) { overwrite_early(out, out, mended); }
KERNEL(last_lane_writes) {
  __shared__ int value;
  if (threadIdx.x == 0) value = 0;
  __syncthreads();
  if (threadIdx.x == 0) value += in[1];
  __syncwarp();
  out[TID] = value;
  if (mended) __syncwarp();
  if (threadIdx.x == 31) value = 5;  // BUG last_lane_writes race
  __syncthreads();
  in[64 + TID] = value;
}
KERNEL(first_byte) {
  __shared__ unsigned char pixels[32 * 4];
  for (int channel = 0; channel < in[4]; ++channel) pixels[4 * threadIdx.x + channel] = in[TID] + channel;
  if (mended) __syncwarp();
  out[TID] = pixels[4 * (threadIdx.x ^ 1)];  // BUG first_byte race
}
KERNEL(before_its_write) {
  __shared__ int line[64];
  line[threadIdx.x] = in[TID];
  if (mended) __syncthreads();
  out[TID] = line[63 - threadIdx.x];  // BUG before_its_write race
}
KERNEL(warp_synchronous) {
  __shared__ volatile int sums[64];
  sums[threadIdx.x] = in[TID];
  __syncthreads();
  if (threadIdx.x < 2) sums[threadIdx.x] += sums[threadIdx.x + 2];
  if (mended) __syncwarp();
  if (threadIdx.x == 0) out[0] = sums[0] + sums[1];  // BUG warp_synchronous race
}
KERNEL(volatile_mailbox) {  // IDIOM volatile_mailbox
  __shared__ volatile int box;
  if (threadIdx.x == 0) box = 0;
  __syncthreads();
  if (threadIdx.x == 32) box = in[5];
  while (box == 0) {}
  out[TID] = box;
}
KERNEL(wide_elements) {
  __shared__ int4 quads[128];
  quads[threadIdx.x] = reinterpret_cast<int4*>(in)[TID];
  __syncthreads();
  out[TID] = threadIdx.x == 3 ? quads[100].w : 0;
  if (mended) __syncthreads();
  quads[threadIdx.x] = {};  // BUG wide_elements race
  __syncthreads();
  out[TID] += quads[threadIdx.x ^ 1].y;
}
KERNEL(narrow_acquire) {
  if (blockIdx.x == 0) return send(out, kDevice);
  await(out, mended ? kDevice : kBlock);
  in[0] = out[1];  // BUG narrow_acquire race
}
__global__ void __cluster_dims__(2) cluster_fence(int* out, int* in, bool mended) {
  if (blockIdx.x == 0) send(out, kCluster);
  if (blockIdx.x != (mended ? 1 : 2)) return;
  await(out, kDevice);
  in[0] = out[1];  // BUG cluster_fence race
}
KERNEL(early_arrival) {
  __shared__ int value;
  __shared__ __mbarrier_t all_read;
  if (threadIdx.x == 0) { value = in[1]; __mbarrier_init(&all_read, blockDim.x); }
  __syncthreads();
  const bool is_late = !mended && threadIdx.x / 32 == 1;
  __mbarrier_token_t token;
  if (is_late) token = __mbarrier_arrive(&all_read);
  out[TID] = value;
  if (!is_late) token = __mbarrier_arrive(&all_read);
  while (!__mbarrier_test_wait(&all_read, token)) {}
  if (threadIdx.x == 0) value = in[2];  // BUG early_arrival race
  __syncthreads();
  in[256 + TID] = value;
}
KERNEL(bulk_source) {
  __shared__ alignas(16) int tile[32];
  for (int round = 0; round < 2; ++round) {
    tile[threadIdx.x] = in[32 * round + threadIdx.x];  // BUG bulk_source race
    asm volatile("fence.proxy.async;" ::: "memory");
    __syncthreads();
    if (threadIdx.x == 0) {
      asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 128; cp.async.bulk.commit_group;"
                   :: "l"(out + 32 * round), "r"(unsigned(__cvta_generic_to_shared(tile))) : "memory");
      if (mended || round == 1) asm volatile("cp.async.bulk.wait_group 0;" ::: "memory");
    }
    __syncthreads();
  }
}
// The reader starts first, and waits while the other kernel runs.
KERNEL(listen) { await(out, kDevice); in[0] = out[1]; }  // BUG started_later race
KERNEL(speak) { send(out, mended ? kDevice : kNone); }

// Warp 0 hands a value to warp 1 inside the block, which passes it on to block 1.
KERNEL(relay) {  // IDIOM relay
  cuda::atomic_ref<int, cuda::thread_scope_block> near(out[2]);
  cuda::atomic_ref<int, cuda::thread_scope_device> far(out[3]);
  if (TID == 0) {
    out[1] = 7;
    near.store(1, cuda::memory_order_release);
  } else if (TID == 32) {
    while (near.load(cuda::memory_order_acquire) == 0) {}
    far.store(1, cuda::memory_order_release);
  } else if (TID == 64) {
    while (far.load(cuda::memory_order_acquire) == 0) {}
    in[0] = out[1];
  }
}
KERNEL(swap_loop) {  // IDIOM swap_loop
  for (int guess = out[0], found; (found = atomicCAS(out, guess, guess + in[TID])) != guess;) guess = found;
}
KERNEL(increment) { out[0] += in[TID]; }
KERNEL(same_bytes) {  // IDIOM same_bytes
  reinterpret_cast<char*>(out)[TID % 7] = TID % 7;
  reinterpret_cast<short*>(out + 4)[TID % 3] = 1000 * (TID % 3);
  reinterpret_cast<long*>(out + 8)[threadIdx.x] = -1L - threadIdx.x;
}
KERNEL(aggregated) {  // IDIOM aggregated
  if (in[TID] % 2 != 0) return;
  const cg::coalesced_group active = cg::coalesced_threads();
  int first = 0;
  if (active.thread_rank() == 0) first = atomicAdd(out, active.size());
  out[1 + active.shfl(first, 0) + active.thread_rank()] = in[TID];
}
KERNEL(double_buffer) {  // IDIOM double_buffer
  __shared__ int lines[2][64];
  lines[0][threadIdx.x] = in[TID];
  for (int round = 0; round < 5; ++round) {
    __syncthreads();
    lines[1 - round % 2][threadIdx.x] = lines[round % 2][(threadIdx.x + 33) % 64] + 1;
  }
  out[TID] = lines[1][threadIdx.x];
}
KERNEL(shuffle_tree) {  // IDIOM shuffle_tree
  __shared__ int sums[2];
  int value = in[TID];
  for (int reach = 16; reach > 0; reach /= 2) value += __shfl_down_sync(kAll, value, reach);
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = value;
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(out, sums[0] + sums[1]);
}
KERNEL(early_exit) {  // IDIOM early_exit
  if (TID >= 100) return;
  out[TID] = __ballot_sync(kAll, in[TID] > 5);
  __syncthreads();
}
struct alignas(8) Padded { char letter; int number; };
KERNEL(padding) {  // IDIOM padding
  __shared__ Padded items[64];
  items[threadIdx.x].letter = 'a';
  items[threadIdx.x].number = in[TID];
  __syncthreads();
  reinterpret_cast<long*>(out)[TID] = reinterpret_cast<long*>(items)[63 - threadIdx.x];
}

KERNEL(produce) { in[TID] = 1; }  // BUG copy_too_early race, BUG freed_too_early race
KERNEL(consume) { out[TID] = in[TID]; }  // BUG two_streams race, BUG kernel_too_early race, BUG half_copied unset-read
// clang-format on

int main(int argc, char** argv) {
  const std::string which = argv[1];
  const bool mended = argc > 2;
  int *out, *in, *fresh, *host;
  cudaMallocHost(&host, kWords * 4);
  for (int** buffer : {&out, &in, &fresh})
    cudaMalloc(buffer, kWords * 4);
  for (int i = 0; i < kWords; ++i)
    host[i] = i;
  cudaMemset(out, 0, kWords * 4);
  cudaMemcpy(in, host, kWords * 4, cudaMemcpyHostToDevice);
  cudaStream_t first, second;
  cudaEvent_t done;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  cudaEventCreate(&done);
  const auto order = [&] {
    cudaEventRecord(done, first);
    if (mended)
      cudaStreamWaitEvent(second, done);
  };

#define RUN(name, blocks, threads) \
  if (which == #name)              \
  name<<<blocks, threads>>>(out, in, mended)
  RUN(constant_overrun, 1, 32);
  RUN(second_array, 1, 32);
  RUN(heap_overrun, 1, 32);
  RUN(reused_tile, 2, 64);
  RUN(half_a_warp, 1, 32);
  RUN(across_blocks, 2, 64);
  RUN(cleared_late, 2, 64);
  RUN(narrow_atomic, 2, 64);
  RUN(different_values, 2, 64);
  RUN(no_release, 2, 1);
  RUN(narrow_fence, 2, 1);
  RUN(no_acquire, 2, 1);
  RUN(relaxed_flag, 2, 1);
  RUN(spin_lock, 3, 64);
  RUN(last_block, 2, 64);
  RUN(copy_in_flight, 1, 32);
  RUN(named_barrier, 1, 64);
  RUN(unset_counter, 2, 64);
  RUN(two_barriers, 1, 64);
  RUN(missing_lanes, 1, 32);
  RUN(middle_lane, 1, 32);
  RUN(middle_warp, 2, 128);
  RUN(middle_warp_global, 1, 128);
  RUN(last_lane_writes, 1, 32);
  RUN(first_byte, 1, 32);
  RUN(before_its_write, 1, 64);
  RUN(warp_synchronous, 1, 64);
  RUN(volatile_mailbox, 1, 64);
  RUN(wide_elements, 2, 128);
  RUN(narrow_acquire, 2, 1);
  RUN(cluster_fence, 4, 1);
  RUN(early_arrival, 1, 128);
  RUN(bulk_source, 1, 32);
  RUN(relay, 2, 64);
  RUN(swap_loop, 2, 64);
  RUN(increment, 2, 64);
  RUN(same_bytes, 2, 64);
  RUN(aggregated, 2, 64);
  RUN(double_buffer, 2, 64);
  RUN(shuffle_tree, 2, 64);
  RUN(early_exit, 2, 64);
  RUN(padding, 2, 64);
  if (which == "two_streams" || which == "copy_too_early" || which == "polled") {
    produce<<<2, 64, 0, first>>>(out, in, mended);
  } else if (which == "freed_too_early") {
    produce<<<2, 64, 0, first>>>(out, fresh, mended);
  } else if (which == "kernel_too_early") {
    cudaMemcpyAsync(in, host, 512, cudaMemcpyHostToDevice, first);
  }
  order();
  if (which == "two_streams" || which == "kernel_too_early") {
    consume<<<2, 64, 0, second>>>(out, in, mended);
  } else if (which == "copy_too_early") {
    cudaMemcpyAsync(host, in, 512, cudaMemcpyDeviceToHost, second);
  } else if (which == "freed_too_early") {
    cudaFreeAsync(std::exchange(fresh, nullptr), second);
  } else if (which == "copied_too_late") {
    cudaFreeAsync(fresh, first);
    cudaMemcpyAsync(std::exchange(fresh, nullptr), host, 512, cudaMemcpyHostToDevice, second);
  } else if (which == "started_later") {
    listen<<<1, 1, 0, first>>>(out, in, mended);
    speak<<<1, 1, 0, second>>>(out, in, mended);
  } else if (which == "polled") {
    while (cudaStreamQuery(0) == cudaErrorNotReady) {
    }
    consume<<<2, 64, 0, second>>>(out, in, mended);
  } else if (which == "host_function") {
    const auto watch = [](void* flag) {
      while (*static_cast<volatile int*>(flag) == 0) {
      }
    };
    cudaLaunchHostFunc(first, watch, host);
    produce<<<1, 1, 0, second>>>(out, host, mended);
  } else if (which == "stray") {
    produce<<<1, 1>>>(out, nullptr, mended);
  } else if (which == "host_freed_twice") {
    cudaFreeHost(host);
  } else if (which == "half_copied") {
    cudaMemcpy(fresh, host, mended ? 512 : 128, cudaMemcpyHostToDevice);
    cudaMemcpy(in, fresh, 512, cudaMemcpyDeviceToDevice);
    consume<<<2, 64>>>(out, in, mended);
  } else if (which == "read_too_early") {
    produce<<<1, 1>>>(out, host, mended);
    // Long enough for a simulator that would not hold the kernel back.
    for (const clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 10;) {
    }
    while (mended && cudaStreamQuery(0) == cudaErrorNotReady) {
    }
    std::printf("%d\n", host[0]);
  } else if (which == "ignored") {
    cudaSetDevice(9);
    if (mended)
      cudaGetLastError();
  } else if (which == "freed_twice") {
    cudaFree(fresh);
  }
  cudaDeviceSynchronize();
  for (int* buffer : {out, in})
    cudaFree(buffer);
  if (which != "leak")
    cudaFree(fresh);
  cudaFreeHost(host);
}
