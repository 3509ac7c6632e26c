// Warp-level exchange, barriers, and code that needs independent thread scheduling (Volta and
// later).
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "kit.h"
namespace cg = cooperative_groups;

__global__ void shuffles(int* out, const int* in) {
  int i = thread_id(), v = in[i];
  out[i] = __shfl_sync(~0u, v, v) + 3 * __shfl_up_sync(~0u, v, 3, 8) +
           5 * __shfl_down_sync(~0u, v, 5, 16) + 7 * __shfl_xor_sync(~0u, v, 9);
}
__global__ void votes(int* out, const int* in) {
  int i = thread_id(), v = in[i];
  out[i] = __ballot_sync(~0u, v & 1) + __any_sync(~0u, v == 7) + 2 * __all_sync(~0u, v > 0) +
           __match_any_sync(~0u, v & 3) + __reduce_max_sync(~0u, v);
}
// The two sides of a branch meet in one shuffle.
__global__ void shuffle_across_branch(int* out, const int* in) {
  int i = thread_id();
  if (i & 1)
    out[i] = __shfl_xor_sync(~0u, in[i] * 2, 1);
  else
    out[i + 2048] = __shfl_xor_sync(~0u, in[i + 1] + 5, 3) - 1;
}
__global__ void counting_barriers(int* out, const int* in) {
  int i = thread_id(), v = in[i];
  out[i] = __syncthreads_count(v & 1) + 1000 * __syncthreads_or(v == 3) +
           2000 * __syncthreads_and(v < 100);
}
// Threads that have returned do not hold a barrier up.
__global__ void barrier_after_exit(int* out, const int* in, int keep) {
  __shared__ int line[256];
  if (threadIdx.x >= keep)
    return;
  line[threadIdx.x] = in[thread_id()];
  __syncthreads();
  out[thread_id()] = line[keep - 1 - threadIdx.x];
}
// Lanes of one warp compete for one lock.
__global__ void spin_lock(int* lock, volatile int* total) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  __threadfence();
  *total = *total + 1;
  __threadfence();
  atomicExch(lock, 0);
}
// Block 0 waits for the last block; all eight are resident together.
__global__ void wait_for_last_block(volatile int* flag, int* out) {
  if (threadIdx.x != 0)
    return;
  if (blockIdx.x == gridDim.x - 1)
    *flag = 42;
  if (blockIdx.x == 0) {
    while (*flag == 0) {
    }
    out[0] = *flag;
  }
}
__global__ void tiles(int* out, const int* in) {
  auto tile = cg::tiled_partition<8>(cg::this_thread_block());
  out[thread_id()] = cg::reduce(tile, in[thread_id()], cg::plus<int>()) + tile.thread_rank();
}

int main() {
  const int n = 2048, block = 256, grid = n / block;
  Buffer<int> in(draw<int>(n + 1, 100, 1)), out(2 * n), cells(2);
  shuffles<<<grid, block>>>(out, in);
  exact("shuffles", out);
  votes<<<grid, block>>>(out, in);
  exact("votes", out);
  shuffle_across_branch<<<grid, block>>>(out, in);
  exact("shuffle_across_branch", out);
  counting_barriers<<<grid, block>>>(out, in);
  exact("counting_barriers", out);
  barrier_after_exit<<<grid, block>>>(out, in, 77);
  exact("barrier_after_exit", out);
  tiles<<<grid, block>>>(out, in);
  exact("tiles", out);
  spin_lock<<<2, 64>>>(cells, cells.data + 1);
  exact("spin_lock", cells);
  wait_for_last_block<<<8, 32>>>(cells, out);
  exact("wait_for_last_block", out);
}
