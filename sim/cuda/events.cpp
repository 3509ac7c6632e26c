#include "sim/cuda/events.h"

#include <fmt/core.h>

#include "sim/cuda/mistakes.h"
#include "sim/cuda/process.h"
#include "sim/device/trials.h"

namespace warpsim::cuda {
namespace {

constexpr unsigned kBlockingSync = 1;
constexpr unsigned kDisableTiming = 2;
constexpr unsigned kInterprocess = 4;
constexpr unsigned kExternal = 1;
constexpr double kNsPerMs = 1e6;

}  // namespace

EventHandle Events::create(unsigned flags) {
  require_flags(flags, kBlockingSync | kDisableTiming | kInterprocess);
  const bool timed = (flags & kDisableTiming) == 0;
  require(!timed || (flags & kInterprocess) == 0);
  return events_.add(
      {.timed = timed, .device = devices_.current().number(), .context = current_context()});
}

void Events::destroy(EventHandle handle) { require(events_.remove(handle), Status::InvalidHandle); }

void Events::forget(const Ownership& ending) {
  events_.remove_if([&](const Event& event) { return ending.covers(event.device, event.context); });
}

void Events::record(EventHandle handle, StreamHandle stream, unsigned flags) {
  require_flags(flags, kExternal);
  Event event = events_.at(handle);
  const StreamPtr found = streams_.at(stream);
  if (found->queue->device() != event.device) {
    refuse_with_note("cudaEventRecord",
                     fmt::format("the event belongs to GPU {}, and the stream to GPU {}",
                                 event.device, found->queue->device()),
                     "Create the event after cudaSetDevice has chosen the stream's GPU.",
                     Status::InvalidHandle);
  }
  captures_.refuse_implicit_wait(*found->queue);
  if (flags == kExternal) {
    Node node = node_for(NodeType::RecordEvent, handle);
    return require(captures_.capture(*found->queue, node), Status::IllegalState);
  }
  event.captured = captures_.point_of(*found->queue);
  event.ticket = event.captured.capture ? nullptr : streams_.submit(*found, device::Marker{});
  events_.put(handle, std::move(event));
}

void Events::wait(StreamHandle stream, EventHandle handle, unsigned flags) {
  require_flags(flags, kExternal);
  const Event event = events_.at(handle);
  const StreamPtr found = streams_.at(stream);
  captures_.refuse_implicit_wait(*found->queue);
  if (flags == kExternal) {
    Node node = node_for(NodeType::WaitEvent, handle);
    require(captures_.capture(*found->queue, node), Status::IllegalState);
  } else if (event.captured.capture) {
    captures_.join(*found->queue, event.captured);
  } else if (event.ticket) {
    captures_.refuse_outside_work(*found->queue);
    streams_.submit(*found, device::Marker{}, {event.ticket});
  }
}

Events::Event Events::waitable(EventHandle handle, std::string_view call) {
  Event event = events_.at(handle);
  captures_.refuse_captured_event(event.captured, call, true);
  captures_.refuse_unsafe(call);
  return event;
}

void Events::synchronize(EventHandle handle) {
  const Event event = waitable(handle, "cudaEventSynchronize");
  devices_.at(event.device).synchronize(event.ticket);
}

bool Events::is_done(EventHandle handle) {
  const Event event = waitable(handle, "cudaEventQuery");
  return devices_.at(event.device).is_done(event.ticket);
}

std::optional<float> Events::elapsed_ms(EventHandle start, EventHandle end) {
  const Event first = events_.at(start);
  const Event last = events_.at(end);
  for (const Event* event : {&first, &last}) {
    captures_.refuse_captured_event(event->captured, "cudaEventElapsedTime", false);
    require(event->timed && event->ticket && event->device == first.device, Status::InvalidHandle);
  }
  const std::optional<uint64_t> start_ns = devices_.scheduler().end_ns(first.ticket);
  const std::optional<uint64_t> end_ns = devices_.scheduler().end_ns(last.ticket);
  if (!start_ns || !end_ns) {
    return std::nullopt;
  }
  if (!settings().estimates_time() && !device::makes_trials()) {
    report({.kind = DiagnosticKind::Note,
            .cause = "The program timed its work with events. Only --profile full estimates "
                     "caches and time, so what it read is rough."});
  }
  return static_cast<float>((static_cast<double>(*end_ns) - static_cast<double>(*start_ns)) /
                            kNsPerMs);
}

Node Events::node_for(NodeType type, EventHandle handle) const {
  events_.at(handle, Status::InvalidValue);
  return {type, handle};
}

void Events::set_ticket(EventHandle handle, device::Ticket ticket) {
  Event event = events_.at(handle);
  event.ticket = std::move(ticket);
  event.captured = {};
  events_.put(handle, std::move(event));
}

}  // namespace warpsim::cuda
