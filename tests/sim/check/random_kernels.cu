// `random_kernels SEED` runs random lists of accesses and barriers, and prints the names of the
// kernels that have a race by vector clocks. Only a list's last access can race, and it is a single
// thread's, so that forgetting any earlier one shows.
#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <utility>
#include <vector>

constexpr int kWarps = 4;
constexpr int kBlockThreads = 32 * kWarps;
constexpr int kMostThreads = 2 * kBlockThreads;
constexpr int kBytes = 2048;
constexpr int kSteps = 40;
constexpr int kKernels = 64;
constexpr unsigned kAll = 0xffffffff;

enum Action { kRead, kWrite, kSyncWarp, kSyncWarps, kSyncBlock };

struct Step {
  Action action;
  /// A bit for each warp of the grid, and for each lane of those.
  unsigned warps;
  unsigned lanes;
  int bytes;
  /// In elements of `bytes`. Of a barrier, `first` is the number.
  int first;
  int stride;

  __host__ __device__ bool has(int thread) const {
    return (warps >> (thread / 32) & lanes >> (thread % 32) & 1) != 0;
  }
  __host__ __device__ int offset_of(int thread) const {
    return (first + thread * stride) * bytes % kBytes;
  }
};

template <class T>
__device__ long access(const Step& step, char* memory, int thread) {
  T* const place = reinterpret_cast<T*>(memory + step.offset_of(thread));
  if (step.action == kRead) {
    return *place;
  }
  // No byte equals another thread's.
  *place = static_cast<T>(0x0101010101010101ULL * thread);
  return 0;
}

template <bool kPartial>
__device__ __noinline__ long follow(const Step* steps, char* memory) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  long sum = 0;
#pragma unroll 1
  for (int index = 0; index < kSteps; ++index) {
    const Step step = steps[index];
    if (!step.has(thread)) {
      continue;
    }
    if (step.action == kSyncBlock) {
      asm volatile("barrier.sync 0;" ::: "memory");
    } else if (step.action == kSyncWarp) {
      __syncwarp(kPartial ? step.lanes : kAll);
    } else if (kPartial && step.action == kSyncWarps) {
      asm volatile("barrier.sync %0, %1;" ::"r"(step.first), "r"(32 * __popc(step.warps))
                   : "memory");
    } else {
      sum += step.bytes == 1   ? access<char>(step, memory, thread)
             : step.bytes == 4 ? access<int>(step, memory, thread)
                               : access<long>(step, memory, thread);
    }
  }
  // No warp ends early, as a barrier of all the others would then count as the whole block's.
  asm volatile("barrier.sync 0;" ::: "memory");
  return sum;
}

__host__ __device__ constexpr bool is_partial(int number) { return number % 2 != 0; }
__host__ __device__ constexpr bool is_global(int number) { return number / 2 % 2 != 0; }

template <int kNumber>
__global__ void kernel(const Step* steps, char* global, long* sums) {
  extern __shared__ int shared[];
#pragma unroll 1
  for (int word = threadIdx.x; word < kBytes / 4; word += kBlockThreads) {
    shared[word] = 0;
  }
  __syncthreads();
  sums[blockIdx.x * blockDim.x + threadIdx.x] = follow<is_partial(kNumber)>(
      steps, is_global(kNumber) ? global : reinterpret_cast<char*>(shared));
}

/// Remembers every access.
class Oracle {
 public:
  Oracle() {
    for (int thread = 0; thread < kMostThreads; ++thread) {
      clocks_[thread][thread] = 1;
    }
  }

  /// How many earlier accesses the step would race with.
  int races(const Step& step) const {
    int count = 0;
    std::array<bool, kBytes> taken{};
    for (int thread = 0; thread < kMostThreads && step.action <= kWrite; ++thread) {
      for (int byte = 0; step.has(thread) && byte < step.bytes; ++byte) {
        const int at = step.offset_of(thread) + byte;
        count += std::exchange(taken[at], step.action == kWrite);
        for (const Access& old : history_[at]) {
          count += (old.writes || step.action == kWrite) && clocks_[thread][old.thread] < old.time;
        }
      }
    }
    return count;
  }

  void take(const Step& step) {
    Clock merged{};
    for (int thread = 0; thread < kMostThreads; ++thread) {
      for (int other = 0; step.has(thread) && other < kMostThreads; ++other) {
        merged[other] = std::max(merged[other], clocks_[thread][other]);
      }
    }
    for (int thread = 0; thread < kMostThreads; ++thread) {
      if (step.has(thread) && step.action > kWrite) {
        clocks_[thread] = merged;
        ++clocks_[thread][thread];
      }
      for (int byte = 0; step.has(thread) && step.action <= kWrite && byte < step.bytes; ++byte) {
        history_[step.offset_of(thread) + byte].push_back(
            {thread, clocks_[thread][thread], step.action == kWrite});
      }
    }
  }

 private:
  using Clock = std::array<int, kMostThreads>;
  struct Access {
    int thread;
    int time;
    bool writes;
  };

  std::vector<Clock> clocks_{kMostThreads};
  std::vector<std::vector<Access>> history_{kBytes};
};

std::mt19937 engine;
int below(int count) { return engine() % count; }

Step random_access(int warps, bool is_single) {
  const int bytes = std::array{1, 4, 4, 4, 8}[below(5)];
  const unsigned one_lane = 1U << below(32);
  // They gather on both sides of the middle, where two pages of the shadow meet.
  Step step{below(3) == 0 ? kWrite : kRead, 1U << below(warps), one_lane, bytes,
            (kBytes / 2 - 8 + below(16)) / bytes};
  if (!is_single) {
    step.warps |= engine() % (1U << warps);
    step.lanes = below(2) == 0 ? kAll : one_lane | engine();
    step.stride = below(3);
  }
  return step;
}

Step random_sync(int warps, bool partial, int& barriers) {
  const int choice = below(8);
  if (choice == 0) {
    return {kSyncBlock, ((1U << kWarps) - 1) << (kWarps * below(warps / kWarps)), kAll};
  }
  if (partial && choice < 4 && barriers < 15) {
    return {kSyncWarps, (1U << kWarps) - 1 - (1U << below(kWarps)), kAll, 0, ++barriers};
  }
  return {kSyncWarp, 1U << below(warps), partial ? kAll - (1U << below(32)) : kAll};
}

/// Tells whether they have a race.
bool make_steps(int warps, bool partial, std::vector<Step>& steps) {
  Oracle oracle;
  int barriers = 0;
  while (steps.size() < kSteps - 1) {
    const Step step =
        below(2) == 0 ? random_sync(warps, partial, barriers) : random_access(warps, below(2) == 0);
    if (oracle.races(step) == 0) {
      oracle.take(step);
      steps.push_back(step);
    }
  }
  // The hardest to judge is the one with the fewest races.
  const int wanted = below(4) == 0 ? 0 : 1;
  std::pair<int, Step> best{0, {kRead}};
  for (int tries = 0; tries < 200; ++tries) {
    const Step step = random_access(warps, true);
    const int races = oracle.races(step);
    if (races >= wanted && (best.second.warps == 0 || races < best.first)) {
      best = {races, step};
    }
  }
  steps.push_back(best.second);
  return best.first > 0;
}

template <int kNumber>
void run() {
  const int blocks = is_global(kNumber) && !is_partial(kNumber) ? 2 : 1;
  std::vector<Step> steps;
  if (make_steps(blocks * kWarps, is_partial(kNumber), steps)) {
    std::printf("kernel<%d>\n", kNumber);
  }
  Step* on_device;
  char* memory;
  long* sums;
  cudaMalloc(&on_device, kSteps * sizeof(Step));
  cudaMalloc(&memory, kBytes);
  cudaMalloc(&sums, kMostThreads * sizeof(long));
  cudaMemset(memory, 0, kBytes);
  cudaMemcpy(on_device, steps.data(), kSteps * sizeof(Step), cudaMemcpyHostToDevice);
  kernel<kNumber><<<blocks, kBlockThreads, kBytes>>>(on_device, memory, sums);
  cudaDeviceSynchronize();
  if constexpr (kNumber + 1 < kKernels) {
    run<kNumber + 1>();
  }
}

int main(int, char** argv) {
  engine.seed(std::atoi(argv[1]));
  run<0>();
}
