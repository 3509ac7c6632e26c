// Stream-ordered allocation. A pool only counts what it gave out and what a GPU's would reserve.
#pragma once

#include <array>
#include <memory>

#include "sim/cuda/graph_memory.h"
#include "sim/cuda/location.h"
#include "sim/cuda/streams.h"

namespace warpsim::cuda {

/// Numbered as in both APIs. The first three are ints, and the others have 64 bits.
enum class PoolAttribute : uint8_t {
  FollowsEvents = 1,
  ReusesOpportunistically,
  AddsDependencies,
  ReleaseThreshold,
  ReservedBytes,
  MostReservedBytes,
  UsedBytes,
  MostUsedBytes,
};

struct PoolParams {
  static constexpr int kPinned = 1;

  int allocation_type = kPinned;
  unsigned handle_types = 0;
  Location location;
  /// 0 for no bound.
  uint64_t most_bytes = 0;
};

/// Refuses what neither a pool nor a graph's allocation can be. Gives the device.
uint32_t check_pool_params(const Devices& devices, const PoolParams& params);

class Pools {
 public:
  Pools(Devices& devices, Captures& captures, Streams& streams, GraphMemory& graph_memory)
      : devices_(devices), captures_(captures), streams_(streams), graph_memory_(graph_memory) {}

  PoolHandle create(const PoolParams& params);
  void destroy(PoolHandle handle);
  PoolHandle default_of(int device);
  PoolHandle current_of(int device);
  void make_current(int device, PoolHandle handle);

  void get_attribute(PoolHandle handle, int attribute, void* value);
  void set_attribute(PoolHandle handle, int attribute, const void* value);
  void trim(PoolHandle handle, uint64_t kept_bytes);
  void set_access(PoolHandle handle, Location location, unsigned flags);

  /// Without a pool, from the current one of the stream's device.
  uint64_t allocate(uint64_t bytes, std::optional<PoolHandle> handle, StreamHandle stream);
  void free(uint64_t address, StreamHandle stream);
  /// None for an allocation that is from no pool.
  PoolHandle pool_of(uint64_t address) const;
  /// Counts the allocation as free, if it is from a pool.
  void give_back(uint64_t address);

 private:
  struct Usage {
    /// By PoolAttribute.
    std::array<uint64_t, static_cast<size_t>(PoolAttribute::MostUsedBytes) + 1> values = {0, 1, 1,
                                                                                          1};
    /// How often the host had waited when this was last brought up to date.
    uint64_t waits = 0;

    uint64_t& operator[](PoolAttribute attribute) { return values[static_cast<size_t>(attribute)]; }
    void reserve_at_most(uint64_t bytes);
  };

  struct Pool {
    uint32_t device;
    uint64_t most_bytes;
    Guarded<Usage> usage;
  };
  using PoolPtr = std::shared_ptr<Pool>;

  struct PoolAllocation {
    PoolPtr pool;
    uint64_t bytes;
    PoolHandle handle;
  };

  struct Choice {
    PoolHandle usual = PoolHandle::None;
    PoolHandle current = PoolHandle::None;
  };

  PoolHandle add(uint32_t device, uint64_t most_bytes);
  /// For the calls that a capture forbids.
  PoolPtr pool_for(std::string_view call, PoolHandle handle);
  template <class Use>
  void with_usage(Pool& pool, const Use& use);

  Devices& devices_;
  Captures& captures_;
  Streams& streams_;
  GraphMemory& graph_memory_;
  Handles<PoolHandle, PoolPtr> pools_;
  /// By address.
  Handles<uint64_t, PoolAllocation> allocations_;
  std::array<Guarded<Choice>, RunSettings::kMostGpus> choices_;
};

}  // namespace warpsim::cuda
