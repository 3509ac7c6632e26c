// All that CUDA keeps for a process, in the order in which the parts build on each other.
#pragma once

#include "sim/cuda/allocations.h"
#include "sim/cuda/arrays.h"
#include "sim/cuda/captures.h"
#include "sim/cuda/devices.h"
#include "sim/cuda/events.h"
#include "sim/cuda/graph_memory.h"
#include "sim/cuda/graphs.h"
#include "sim/cuda/instances.h"
#include "sim/cuda/libraries.h"
#include "sim/cuda/pools.h"
#include "sim/cuda/streams.h"
#include "sim/cuda/textures.h"
#include "sim/cuda/virtual_memory.h"

namespace warpsim::cuda {

struct State {
  explicit State(device::System& system) : devices(system) {}

  /// These heed the captures. Without a device they are about the calling thread's.
  void synchronize(uint32_t device);
  void set_limit(Limit limit, uint64_t value);
  void set_cache_config(CacheConfig config);
  /// For a context that ends. Pools, what they gave out, and the attributes of registered kernels
  /// stay, as on a GPU.
  void release(const Ownership& ending);

  Devices devices;
  Contexts contexts{static_cast<uint32_t>(devices.count()),
                    [this](const Ownership& ending) { release(ending); }};
  Libraries& libraries = Libraries::instance();
  Graphs graphs;
  Captures captures{graphs};
  GraphMemory graph_memory{devices};
  Streams streams{devices, captures};
  Events events{devices, captures, streams};
  Pools pools{devices, captures, streams, graph_memory};
  Allocations allocations{devices, captures, pools, graph_memory};
  VirtualMemory virtual_memory{devices};
  Arrays arrays{devices, captures};
  Textures textures{devices, captures, arrays};
  Instances instances{devices, graphs, captures, graph_memory, streams, events};
};

}  // namespace warpsim::cuda
