// Probes of the link between the host and the GPU. They are measured without counters, since
// reading those would disturb both the streams and managed memory.
#include <cstring>
#include <vector>

#include "kit.cuh"
#include "sizes.h"

using namespace warpsim::calibrate;

/// Keeps the GPU busy until the host has queued what follows.
__global__ void hold(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}

__global__ void queued() {}
__global__ void before_prefetch() {}
__global__ void after_prefetch() {}
__global__ void touch_page(char* managed) { managed[0] = 1; }
__global__ void touch_all(float* managed) { managed[thread_id()] += 1; }

/// Managed memory whose pages are all on the host.
char* written_by_host(size_t bytes) {
  char* memory = nullptr;
  check(cudaMallocManaged(&memory, bytes));
  std::memset(memory, 1, bytes);
  return memory;
}

void prefetch(char* memory, size_t bytes) {
#if CUDART_VERSION >= 13000
  check(cudaMemPrefetchAsync(memory, bytes, {cudaMemLocationTypeDevice, 0}, 0));
#else
  check(cudaMemPrefetchAsync(memory, bytes, 0));
#endif
}

void probe_copies() {
  char* const device = zeroed<char>(kTransferBytes);
  std::vector<char> pageable(kTransferBytes, 1);
  char* pinned = nullptr;
  check(cudaMallocHost(&pinned, kTransferBytes));
  for (int repeat = 0; repeat < 33; ++repeat) {
    check(cudaMemcpy(pageable.data(), device, 4, cudaMemcpyDeviceToHost));
  }
  for (int repeat = 0; repeat < 5; ++repeat) {
    for (char* host : {pageable.data(), pinned}) {
      check(cudaMemcpy(device, host, kTransferBytes, cudaMemcpyHostToDevice));
      check(cudaMemcpy(host, device, kTransferBytes, cudaMemcpyDeviceToHost));
    }
  }
}

void probe_managed_memory() {
  for (int repeat = 0; repeat < 5; ++repeat) {
    char* const page = written_by_host(4096);
    char* const touched = written_by_host(kTransferBytes);
    char* const prefetched = written_by_host(kTransferBytes);
    touch_page<<<1, 1>>>(page);
    touch_all<<<kTransferBytes / sizeof(float) / kThreads, kThreads>>>(
        reinterpret_cast<float*>(touched));
    check(cudaDeviceSynchronize());
    before_prefetch<<<1, 1>>>();
    prefetch(prefetched, kTransferBytes);
    after_prefetch<<<1, 1>>>();
    check(cudaDeviceSynchronize());
    for (char* memory : {page, touched, prefetched}) {
      check(cudaFree(memory));
    }
  }
}

int main() {
  queued<<<1, 32>>>();
  hold<<<1, 1>>>(20'000'000);
  for (int repeat = 0; repeat < 33; ++repeat) {
    queued<<<1, 32>>>();
  }
  check(cudaDeviceSynchronize());
  probe_copies();
  if (attribute(cudaDevAttrConcurrentManagedAccess) != 0) {
    probe_managed_memory();
  }
  check(cudaGetLastError());
}
