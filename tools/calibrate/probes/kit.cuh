// What both programs of probes need.
#pragma once

#include <cstdio>
#include <cstdlib>

inline void check(cudaError_t status) {
  if (status != cudaSuccess) {
    std::fprintf(stderr, "A probe failed: %s.\n", cudaGetErrorString(status));
    std::exit(1);
  }
}

template <class T>
T* zeroed(size_t bytes) {
  T* memory = nullptr;
  check(cudaMalloc(&memory, bytes));
  check(cudaMemset(memory, 0, bytes));
  return memory;
}

inline int attribute(cudaDeviceAttr which) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, 0));
  return value;
}

__device__ inline unsigned thread_id() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline unsigned thread_count() { return gridDim.x * blockDim.x; }
