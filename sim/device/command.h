// The work that a stream holds. Commands are values: one can be kept, and run more than once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "shared/geometry/launch_shape.h"
#include "shared/gpu/occupancy.h"
#include "shared/records/recorder.h"
#include "sim/device/library_call.h"
#include "sim/device/memory_advice.h"
#include "sim/device/transfer.h"
#include "sim/exec/launch.h"

namespace warpsim::device {

class Kernel;

/// How a faulting kernel ended. From then on its device runs nothing, until it is reset.
using StickyError = std::optional<exec::Ending>;

struct KernelLaunch {
  std::shared_ptr<const Kernel> kernel;
  LaunchShape shape;
  std::vector<std::byte> parameters;
  std::optional<Dim3> cluster;
  bool cooperative = false;
  gpu::Occupancy occupancy;
  uint64_t l1_bytes = 0;
  /// Under `check`, the user's line that made a library launch one of its kernels.
  SourceLocation library_call;
};

/// What the device decides for one run of a KernelLaunch, in the order of the program's calls.
struct Admission {
  uint32_t stack_bytes = 0;
  uint64_t grid_id = 0;
  /// None for a launch that is not to be observed.
  std::optional<LaunchOrder> order;
  /// Fewer than the grid has, or 0 to run it whole.
  uint64_t sampled_blocks = 0;
  /// Whether the profile is to keep some of its warps.
  bool keeps_traces = false;
};

/// Called even after a fault, which is its argument.
struct HostCall {
  std::function<void(StickyError)> function;
};

/// Does nothing. It gives an event its moment, or a stream something to wait with.
struct Marker {
  /// Lives until the stream has come this far.
  std::shared_ptr<const void> kept;
};

/// The point in a stream from which an allocation may be used, or at which it is freed.
struct Lifetime {
  uint64_t address = 0;
  bool ends = false;
  SourceLocation call;
};

/// Moves managed memory ahead of its use. That takes time, and changes no result.
struct Prefetch {
  uint64_t address = 0;
  uint64_t bytes = 0;
  Processor to = 0;
};

struct CommandGraph;

/// Runs other commands, as a word in device memory says.
struct Conditional {
  enum class Kind : uint8_t {
    If,      // The first body unless the word is 0, else the second.
    While,   // The one body, until the word is 0.
    Switch,  // The body whose number the word is.
  };

  Kind kind = Kind::If;
  const uint32_t* condition = nullptr;
  std::shared_ptr<const std::vector<CommandGraph>> bodies;
};

using Command = std::variant<Marker, KernelLaunch, Copy, Fill, Prefetch, HostCall, Lifetime,
                             Conditional, LibraryCall>;

/// Commands that run as the parts of another, one after the other in this order.
struct CommandGraph {
  struct Node {
    Command command;
    /// The earlier nodes that it is promised to come after.
    std::vector<size_t> after;
  };

  std::vector<Node> nodes;
};

}  // namespace warpsim::device
