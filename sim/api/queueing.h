// The way of a copy or a fill into a stream, for both APIs.
#pragma once

#include "sim/api/call.h"
#include "sim/cuda/transfers.h"

namespace warpsim::api {

/// Where a transfer is queued, and whether the program means to wait for it.
struct Queue {
  cudaStream_t stream;
  device::Blocking blocking;
};

inline constexpr Queue kAtOnce{nullptr, device::Blocking::Yes};
constexpr Queue in(cudaStream_t stream) { return {stream, device::Blocking::No}; }

/// CUDA looks no further at a copy of nothing. `describe` gives the CopyParams.
template <class Describe>
cudaError_t copy(device::Extent extent, Queue queue, const Describe& describe) {
  if (extent.empty()) {
    return cudaSuccess;
  }
  return call_device(
      [&](State& state) {
        state.streams.enqueue(own(queue.stream),
                              cuda::copy_node(state.devices, state.arrays, describe(state)),
                              queue.blocking);
      },
      "cudaMemcpy");
}

inline cudaError_t fill(const cuda::FillParams& params, Queue queue) {
  if (params.extent.empty()) {
    return cudaSuccess;
  }
  return call_device(
      [&](State& state) {
        state.streams.enqueue(own(queue.stream), cuda::fill_node(state.devices, params),
                              queue.blocking);
      },
      "cudaMemset");
}

}  // namespace warpsim::api
