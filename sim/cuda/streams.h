// Streams by their handles, and the way of a command into one: captured, or queued.
#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "sim/cuda/attributes.h"
#include "sim/cuda/captures.h"
#include "sim/cuda/devices.h"
#include "sim/cuda/handles.h"

namespace warpsim::cuda {

struct Stream {
  const device::StreamPtr queue;
  /// Null for a GPU's default stream.
  const Context* const context = nullptr;
  Guarded<Attributes> attributes;
};
using StreamPtr = std::shared_ptr<Stream>;

class Streams {
 public:
  static constexpr unsigned kNonBlocking = 1;

  Streams(Devices& devices, Captures& captures);

  StreamHandle create(unsigned flags, int priority);
  void destroy(StreamHandle handle);
  void forget(const Ownership& ending);

  /// The default streams are those of the calling thread's device. Refuses a stale handle.
  StreamPtr at(StreamHandle handle);
  /// The same for a `call` that cannot be captured.
  StreamPtr uncaptured(StreamHandle handle, std::string_view call);

  void synchronize(StreamHandle handle);
  bool is_done(StreamHandle handle);
  void add_callback(StreamHandle handle, std::function<void(Status)> callback);

  /// Adds the node to the stream's capture if it has one, and else queues its command. Only with
  /// `blocking` can the host be kept waiting.
  void enqueue(StreamHandle handle, Node node, std::optional<device::Blocking> blocking = {});
  void launch(StreamHandle handle, LaunchParams launch, const void* const* arguments);
  /// Queues the command, whether or not the stream is captured.
  device::Ticket submit(const Stream& stream, device::Command command,
                        std::vector<device::Ticket> after = {});

 private:
  StreamPtr waitable(StreamHandle handle, std::string_view call);

  Devices& devices_;
  Captures& captures_;
  std::vector<StreamPtr> legacy_;
  Handles<StreamHandle, StreamPtr> streams_;
};

}  // namespace warpsim::cuda
