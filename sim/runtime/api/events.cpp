// Events. They read the simulated clock, not the host's.
#include "sim/runtime/call.h"

using namespace warpsim;
using namespace warpsim::runtime;

namespace {

Event event_of(const Context& context, cudaEvent_t handle) {
  const std::optional<Event> event = context.events.find(handle);
  require(event.has_value(), cudaErrorInvalidResourceHandle);
  return *event;
}

}  // namespace

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return call_device([&](Context& context) {
    require_flags(flags, cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess);
    const bool timed = (flags & cudaEventDisableTiming) == 0;
    require(event != nullptr && !(timed && (flags & cudaEventInterprocess) != 0));
    *event = context.events.add({.timed = timed});
  });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return call_device([&](Context& context) {
    require(context.events.remove(event), cudaErrorInvalidResourceHandle);
  });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return call_device([&](Context& context) {
    require_flags(flags, cudaEventRecordExternal);
    Event recorded = event_of(context, event);
    recorded.ticket = context.device.scheduler().submit(context.stream(stream), device::Marker{});
    require(context.events.replace(event, std::move(recorded)), cudaErrorInvalidResourceHandle);
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return call_device([&](Context& context) {
    require_flags(flags, cudaEventWaitExternal);
    context.device.scheduler().submit(context.stream(stream), device::Marker{},
                                      event_of(context, event).ticket);
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return call_device(
      [&](Context& context) { context.device.synchronize(event_of(context, event).ticket); });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return call_device([&](Context& context) {
    return context.device.is_done(event_of(context, event).ticket) ? cudaSuccess
                                                                   : cudaErrorNotReady;
  });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return call_device([&](Context& context) {
    require(milliseconds != nullptr);
    const auto moment_of = [&](cudaEvent_t handle) {
      const Event event = event_of(context, handle);
      require(event.timed && event.ticket, cudaErrorInvalidResourceHandle);
      return context.device.scheduler().end_ns(event.ticket);
    };
    const std::optional<uint64_t> start_ns = moment_of(start);
    const std::optional<uint64_t> end_ns = moment_of(end);
    if (!start_ns || !end_ns) {
      return cudaErrorNotReady;
    }
    const double elapsed_ns = static_cast<double>(*end_ns) - static_cast<double>(*start_ns);
    *milliseconds = static_cast<float>(elapsed_ns / 1e6);
    return cudaSuccess;
  });
}

#if CUDART_VERSION >= 12080 && CUDART_VERSION < 13000 && !defined(cudaEventElapsedTime)
WARPSIM_EXPORT cudaError_t cudaEventElapsedTime_v2(float* milliseconds, cudaEvent_t start,
                                                   cudaEvent_t end) {
  return cudaEventElapsedTime(milliseconds, start, end);
}
#endif
