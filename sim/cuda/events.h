// Events. They read the simulated clock, not the host's.
#pragma once

#include <optional>

#include "sim/cuda/streams.h"

namespace warpsim::cuda {

class Events {
 public:
  Events(Devices& devices, Captures& captures, Streams& streams)
      : devices_(devices), captures_(captures), streams_(streams) {}

  EventHandle create(unsigned flags);
  void destroy(EventHandle handle);
  void forget(const Ownership& ending);

  /// With the flag 1, these two become nodes of the stream's capture.
  void record(EventHandle handle, StreamHandle stream, unsigned flags);
  void wait(StreamHandle stream, EventHandle handle, unsigned flags);

  void synchronize(EventHandle handle);
  bool is_done(EventHandle handle);
  /// Nothing until both have happened.
  std::optional<float> elapsed_ms(EventHandle start, EventHandle end);

  /// `type` is that of a node that records or waits.
  Node node_for(NodeType type, EventHandle handle) const;
  /// For such a node as it is launched.
  void set_ticket(EventHandle handle, device::Ticket ticket);
  device::Ticket ticket_of(EventHandle handle) const { return events_.at(handle).ticket; }

 private:
  struct Event {
    bool timed = true;
    uint32_t device = 0;
    const Context* context = nullptr;
    /// Null until the event is recorded.
    device::Ticket ticket;
    /// Where it was last recorded, if that was in a capture.
    CapturePoint captured;
  };

  Event waitable(EventHandle handle, std::string_view call);

  Devices& devices_;
  Captures& captures_;
  Streams& streams_;
  Handles<EventHandle, Event> events_;
};

}  // namespace warpsim::cuda
