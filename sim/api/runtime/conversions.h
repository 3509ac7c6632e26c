// From the runtime's structures to those of sim/cuda, with the checks that only the runtime makes.
#pragma once

#include "sim/api/launching.h"

namespace warpsim::api {

inline Dim3 own(dim3 size) { return {size.x, size.y, size.z}; }
inline cuda::Location own(cudaMemLocation location) { return {location.type, location.id}; }
cuda::PoolParams own(const cudaMemPoolProps& properties);

memory::TexelFormat own(const cudaChannelFormatDesc& format);
cudaChannelFormatDesc theirs(memory::TexelFormat format);

cuda::LaunchParams launch_of(State& state, const void* stub, dim3 grid, dim3 block,
                             size_t shared_bytes);
cuda::LaunchParams launch_of(State& state, const void* stub, const cudaLaunchConfig_t& config);

/// Sets the sides of the two ends.
cuda::CopyParams copy_of(cuda::CopyEnd to, cuda::CopyEnd from, device::Extent extent,
                         cudaMemcpyKind kind);
cuda::CopyParams copy_of(State& state, const cudaMemcpy3DParms& parameters);
cudaMemcpy3DParms theirs(State& state, const cuda::CopyParams& copy);
inline cuda::CopyEnd at(const void* pointer, uint64_t pitch = 0) {
  return {.address = address_of(pointer), .pitch = pitch};
}

/// A copy with a variable at one end. The variable has to hold the bytes, and the direction has to
/// lead there.
struct SymbolCopy {
  const void* symbol;
  size_t bytes;
  size_t offset;
  cudaMemcpyKind kind;

  cuda::CopyParams from(State& state, const void* source) const;
  cuda::CopyParams to(State& state, void* destination) const;
};

cuda::FillParams own(const cudaMemsetParams& fill);
cudaMemsetParams theirs(const cuda::FillParams& fill);

}  // namespace warpsim::api
