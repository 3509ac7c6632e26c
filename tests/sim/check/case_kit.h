// The host's side of a file of cases that are one launch each: `program NAME [mended]`. In its
// kernels, `out` has zeros, `in` counts from 0, and `fresh` is unset and has `texture` on it.
#pragma once

#include <map>
#include <numeric>
#include <string>
#include <vector>

#define TID (blockIdx.x * blockDim.x + threadIdx.x)
constexpr unsigned kAll = 0xffffffff;
constexpr int kWords = 4096;

struct Case {
  void (*kernel)(int*, int*, int*, cudaTextureObject_t, bool);
  int blocks;
  int threads;
};

inline std::map<std::string, Case> cases;

#define PARAMETERS int *out, int *in, int *fresh, cudaTextureObject_t texture, bool mended
#define CASE(name, blocks, threads)                                                 \
  __global__ void name(PARAMETERS);                                                 \
  const bool has_##name = cases.emplace(#name, Case{name, blocks, threads}).second; \
  __global__ void name(PARAMETERS)

int main(int argc, char** argv) {
  int *out, *in, *fresh;
  for (int** buffer : {&out, &in, &fresh})
    cudaMalloc(buffer, kWords * sizeof(int));
  std::vector<int> numbers(kWords);
  std::iota(numbers.begin(), numbers.end(), 0);
  cudaMemset(out, 0, kWords * sizeof(int));
  cudaMemcpy(in, numbers.data(), kWords * sizeof(int), cudaMemcpyHostToDevice);

  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear = {fresh, cudaCreateChannelDesc<int>(), kWords * sizeof(int)};
  const cudaTextureDesc sampling{};
  cudaTextureObject_t texture;
  cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);

  const Case chosen = cases.at(argv[1]);
  chosen.kernel<<<chosen.blocks, chosen.threads>>>(out, in, fresh, texture, argc > 2);
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
