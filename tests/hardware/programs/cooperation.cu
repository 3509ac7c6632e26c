// Blocks that work together: clusters, asynchronous copies, mbarriers, cooperative groups, the
// device heap; and the video instructions with their selectors.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_pipeline.h>

#include <cuda/barrier>
#include <cuda/pipeline>

#include "kit.h"
namespace cg = cooperative_groups;
#pragma nv_diag_suppress static_var_with_dynamic_init

__global__ void cluster_histogram(int* out, const int* in) {
  extern __shared__ int bins[];
  cg::cluster_group cluster = cg::this_cluster();
  const int block = blockIdx.y * gridDim.x + blockIdx.x;
  bins[threadIdx.x] = 0;
  cluster.sync();
  const int value = in[block * 64 + threadIdx.x];
  int* bin = cluster.map_shared_rank(bins, value % cluster.num_blocks()) + value / 16;
  atomicAdd(bin, 1 + cluster.query_shared_rank(bin));
  auto token = cluster.barrier_arrive();
  const dim3 place = cluster.block_index();
  cluster.barrier_wait(std::move(token));
  out[block * 64 + threadIdx.x] = bins[threadIdx.x] * 1000 + place.x * 100 + place.y * 10 +
                                  __clusterIdx().y + __clusterDimIsSpecified();
}

__global__ void staged_sum(int* out, const int* in) {
  __shared__ __align__(16) int stages[2][128];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  const cg::thread_block block = cg::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, &state);
  int sum = 0;
  for (int step = 0, fetched = 0; step < 6; ++step) {
    for (; fetched < 6 && fetched < step + 2; ++fetched) {
      pipeline.producer_acquire();
      cuda::memcpy_async(block, stages[fetched % 2], in + fetched * 128, sizeof stages[0],
                         pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    sum = sum * 3 + stages[step % 2][127 - threadIdx.x];
    pipeline.consumer_release();
  }
  out[thread_id()] = sum;
}

__global__ void zero_filled(int* out, const int* in) {
  __shared__ __align__(16) int line[256];
  __pipeline_memcpy_async(&line[threadIdx.x * 4], &in[threadIdx.x * 4], 16, threadIdx.x % 5 * 4);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  for (int i = threadIdx.x; i < 256; i += 64)
    out[i] = line[i];
}

__global__ void bulk_store(int* out) {
  __shared__ __align__(16) int line[64];
  line[threadIdx.x] = thread_id() * 7;
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  __syncthreads();
  if (threadIdx.x == 0) {
    asm volatile(
        "cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 256;"
        "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::"l"(out + blockIdx.x * 64),
        "r"(static_cast<unsigned>(__cvta_generic_to_shared(line)))
        : "memory");
  }
}

// One warp hands values to another, through a barrier for each direction.
__global__ void hand_over(int* out, const int* in) {
  __shared__ int slot[32];
  __shared__ cuda::barrier<cuda::thread_scope_block> empty, full;
  if (threadIdx.x == 0)
    init(&empty, 64), init(&full, 64);
  __syncthreads();
  for (int round = 0; round < 5; ++round) {
    if (threadIdx.x >= 32) {
      empty.arrive_and_wait();
      slot[threadIdx.x - 32] = in[round * 64 + threadIdx.x];
      (void)full.arrive();
    } else {
      (void)empty.arrive();
      full.arrive_and_wait();
      out[round * 32 + threadIdx.x] = slot[31 - threadIdx.x];
    }
  }
}

__global__ void groups(int* out, const int* in) {
  __shared__ int line[128];
  const cg::thread_block block = cg::this_thread_block();
  cg::memcpy_async(block, line, in, sizeof line);
  cg::wait(block);
  const int value = line[127 - threadIdx.x];
  const auto wide = cg::tiled_partition<64>(block);
  const auto warp = cg::tiled_partition<32>(block);
  out[threadIdx.x] = cg::reduce(wide, value, cg::plus<int>());
  out[threadIdx.x + 128] = cg::exclusive_scan(cg::labeled_partition(warp, value % 3), value);
  out[threadIdx.x + 256] =
      cg::reduce(cg::binary_partition(warp, value > 500), value, cg::greater<int>());
}

__global__ void rounds(int* values, int* scratch) {
  const cg::grid_group grid = cg::this_grid();
  const int i = grid.thread_rank(), n = grid.num_threads();
  for (int round = 0; round < 3; ++round) {
    scratch[i] = values[i] + round;
    grid.sync();
    values[i] += scratch[(i * 5 + 64) % n];
    grid.sync();
  }
}

__global__ void allocate(int** kept) {
  int* mine = static_cast<int*>(malloc((1 + threadIdx.x) * sizeof(int)));
  for (unsigned i = 0; i <= threadIdx.x; ++i)
    mine[i] = i * blockIdx.x;
  kept[thread_id()] = mine;
}

__global__ void release(int* out, int** kept) {
  out[thread_id()] = kept[thread_id()][threadIdx.x] + (malloc(64 << 20) == nullptr);
  free(kept[thread_id()]);
}

#define VIDEO(text) asm(text ";" : "=r"(*next++) : "r"(a), "r"(b), "r"(c))
constexpr int kVideoForms = 11;
__global__ void video(unsigned* out, const unsigned* in) {
  const unsigned a = in[threadIdx.x], b = in[threadIdx.x + 64], c = in[threadIdx.x + 128];
  unsigned* next = out + threadIdx.x * kVideoForms;
  VIDEO("vadd.s32.u32.s32.sat %0, %1.b1, %2.h1");
  VIDEO("vabsdiff.u32.s32.s32 %0.b2, %1.b0, %2.b3, %3");
  VIDEO("vmin.s32.s32.s32.max %0, %1.h1, %2.b2, %3");
  VIDEO("vshl.u32.u32.u32.wrap.add %0, %1.b0, %2.b1, %3");
  VIDEO("vshr.s32.s32.u32.wrap %0, %1, %2.h0");
  VIDEO("vmad.s32.s32.u32.sat %0, -%1.h0, %2.h1, %3");
  VIDEO("vmad.s32.u32.u32.shr7 %0, %1.b0, %2.h1, -%3");
  VIDEO("vset.s32.u32.lt %0.b1, %1.b3, %2.b0, %3");
  VIDEO("vadd2.s32.s32.s32.sat %0.h1, %1.h03, %2.h21, %3");
  VIDEO("vmax4.u32.u32.u32 %0.b310, %1.b0167, %2.b5432, %3");
  VIDEO("vabsdiff4.u32.u32.u32.add %0.b20, %1.b3333, %2, %3");
}

void say(const char* name, cudaError_t status) {
  std::printf("%s = %s\n", name, cudaGetErrorName(status));
  cudaGetLastError();
}

cudaError_t launch_clusters(dim3 grid, dim3 cluster, int* out, const int* in) {
  cudaLaunchAttribute attribute{cudaLaunchAttributeClusterDimension};
  attribute.val.clusterDim = {cluster.x, cluster.y, cluster.z};
  const cudaLaunchConfig_t config{grid, 64, 64 * sizeof(int), nullptr, &attribute, 1};
  return cudaLaunchKernelEx(&config, cluster_histogram, out, in);
}

int main() {
  Buffer<int> in(draw<int>(4096, 1000, 1)), out(4096);
  CHECK(launch_clusters({6, 4}, {3, 2}, out, in));
  exact("cluster_histogram", out);
  say("grid that is no multiple", launch_clusters({5, 4}, {3, 2}, out, in));
  say("cluster of 16", launch_clusters(16, 16, out, in));
  CHECK(cudaFuncSetAttribute(cluster_histogram, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
  CHECK(launch_clusters(32, 16, out, in));
  exact("cluster of 16, allowed", out);

  staged_sum<<<2, 128>>>(out, in);
  exact("staged_sum", out);
  zero_filled<<<1, 64>>>(out, in);
  exact("zero_filled", out);
  bulk_store<<<4, 64>>>(out);
  exact("bulk_store", out);
  hand_over<<<1, 64>>>(out, in);
  exact("hand_over", out);
  groups<<<1, 128>>>(out, in);
  exact("groups", out);

  void* arguments[] = {&in.data, &out.data};
  CHECK(cudaLaunchCooperativeKernel((void*)rounds, 16, 64, arguments));
  exact("rounds", in);
  say("too large to cooperate", cudaLaunchCooperativeKernel((void*)rounds, 100000, 64, arguments));

  Buffer<int*> kept(128);
  allocate<<<2, 64>>>(kept);
  release<<<2, 64>>>(out, kept);
  exact("heap", out);
  say("heap size after its use", cudaDeviceSetLimit(cudaLimitMallocHeapSize, 1 << 26));

  Buffer<unsigned> words(draw<unsigned>(192, ~0U, 2)), results(64 * kVideoForms);
  video<<<1, 64>>>(results, words);
  const std::vector<unsigned> all = results.host();
  for (int form = 0; form < kVideoForms; ++form) {
    std::vector<unsigned> one;
    for (int thread = 0; thread < 64; ++thread)
      one.push_back(all[thread * kVideoForms + form]);
    std::printf("video %d", form);
    exact("", one);
  }
}
