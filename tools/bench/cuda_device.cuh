// Memory and launches through CUDA. opencl_device.cuh has the same functions.

#pragma once

#include <cuda_runtime.h>

#include <functional>

#include "host.cuh"
#include "kernels.cuh"

#define KERNEL_NAMED(name) ::name

namespace bench::device {

template <typename T>
using Pointer = T*;

inline void check(cudaError_t status) {
  if (status != cudaSuccess) {
    fail(std::string("CUDA: ") + cudaGetErrorString(status));
  }
}

template <typename T>
Pointer<T> upload(const T* host, size_t bytes) {
  T* memory = nullptr;
  check(cudaMalloc(&memory, bytes));
  check(cudaMemcpy(memory, host, bytes, cudaMemcpyHostToDevice));
  return memory;
}

inline void download(void* host, const void* memory, size_t bytes) {
  check(cudaMemcpy(host, memory, bytes, cudaMemcpyDeviceToHost));
}

/// Returns a function that queues the launch.
template <typename Kernel, typename... Arguments>
std::function<void()> prepare(Kernel kernel, Shape shape, Arguments... arguments) {
  const dim3 block(shape.block_threads[0], shape.block_threads[1]);
  const dim3 grid(shape.grid_threads[0] / block.x, shape.grid_threads[1] / block.y);
  return [=] { kernel<<<grid, block>>>(arguments...); };
}

inline void synchronize() { check(cudaDeviceSynchronize()); }

}  // namespace bench::device
