// Events. They read the simulated clock, not the host's.
#include "sim/runtime/call.h"
#include "sim/runtime/nodes.h"

using namespace warpsim;
using namespace warpsim::runtime;

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return call_device([&](Context& context) {
    require_flags(flags, cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess);
    const bool timed = (flags & cudaEventDisableTiming) == 0;
    require(event != nullptr && !(timed && (flags & cudaEventInterprocess) != 0));
    *event = context.events.add({.timed = timed, .device = context.device().number()});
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
    const Frontier* frontier = context.graphs.frontier_of(context.stream(stream)->id());
    if (frontier == nullptr || flags == cudaEventRecordExternal) {
      return enqueue(context, stream, event_node(context, cudaGraphNodeTypeEventRecord, event));
    }
    Event recorded = context.events.at(event);
    recorded.captured = *frontier;
    context.events.put(event, std::move(recorded));
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return call_device([&](Context& context) {
    require_flags(flags, cudaEventWaitExternal);
    const Frontier captured = context.events.at(event).captured;
    if (captured.capture && !captured.capture->ended && flags != cudaEventWaitExternal) {
      return context.graphs.join(context.stream(stream)->id(), captured);
    }
    enqueue(context, stream, event_node(context, cudaGraphNodeTypeWaitEvent, event));
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return call_device([&](Context& context) {
    const Event awaited = context.events.at(event);
    context.device(awaited.device).synchronize(awaited.ticket);
  });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return call_device([&](Context& context) {
    const Event asked = context.events.at(event);
    return context.device(asked.device).is_done(asked.ticket) ? cudaSuccess : cudaErrorNotReady;
  });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return call_device([&](Context& context) {
    require(milliseconds != nullptr);
    const auto moment_of = [&](cudaEvent_t handle) {
      const Event event = context.events.at(handle);
      require(event.timed && event.ticket, cudaErrorInvalidResourceHandle);
      return context.scheduler().end_ns(event.ticket);
    };
    const std::optional<uint64_t> start_ns = moment_of(start);
    const std::optional<uint64_t> end_ns = moment_of(end);
    if (!start_ns || !end_ns) {
      return cudaErrorNotReady;
    }
    if (!context.device().settings().estimates_time()) {
      report({.kind = DiagnosticKind::Note,
              .cause = "The program timed its work with events. Only --profile full estimates "
                       "caches and time, so what it read is rough."});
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
