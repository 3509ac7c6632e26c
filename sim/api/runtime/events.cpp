// Events.
#include "sim/api/call.h"

using namespace warpsim;
using namespace warpsim::api;

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return create(event, [&](State& state) { return state.events.create(flags); });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return call_device([&](State& state) { state.events.destroy(own(event)); });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return call_device([&](State& state) { state.events.record(own(event), own(stream), flags); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return call_device([&](State& state) { state.events.wait(own(stream), own(event), flags); });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return call_device([&](State& state) { state.events.synchronize(own(event)); });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return call_device([&](State& state) {
    return state.events.is_done(own(event)) ? cudaSuccess : cudaErrorNotReady;
  });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return call_device([&](State& state) {
    float& result = out(milliseconds);
    const std::optional<float> elapsed = state.events.elapsed_ms(own(start), own(end));
    result = elapsed.value_or(result);
    return elapsed ? cudaSuccess : cudaErrorNotReady;
  });
}

#if CUDART_VERSION >= 12080 && CUDART_VERSION < 13000 && !defined(cudaEventElapsedTime)
WARPSIM_EXPORT cudaError_t cudaEventElapsedTime_v2(float* milliseconds, cudaEvent_t start,
                                                   cudaEvent_t end) {
  return cudaEventElapsedTime(milliseconds, start, end);
}
#endif
