#include "sim/cuda/pools.h"

#include <algorithm>
#include <cstring>

#include "shared/support/bits.h"
#include "sim/cuda/call_site.h"
#include "sim/cuda/mistakes.h"
#include "sim/cuda/process.h"

namespace warpsim::cuda {
namespace {

using enum PoolAttribute;

/// A GPU's pool grows and shrinks by this much.
constexpr uint64_t kChunkBytes = 32 << 20;
constexpr int kManagedAllocation = 2;
constexpr unsigned kNoAccess = 0;
constexpr unsigned kReadAccess = 1;
constexpr unsigned kFullAccess = 3;

size_t bytes_of(PoolAttribute attribute) {
  return attribute < ReleaseThreshold ? sizeof(int) : sizeof(uint64_t);
}

PoolAttribute attribute_at(int number, const void* value) {
  require(number > 0 && value != nullptr);
  return checked(number, MostUsedBytes);
}

}  // namespace

uint32_t check_pool_params(const Devices& devices, const PoolParams& params) {
  const bool is_pinned = params.allocation_type == PoolParams::kPinned;
  if (params.allocation_type == kManagedAllocation ||
      (is_pinned && params.location.is_valid() && params.location.kind != Location::kDevice)) {
    refuse_unsupported("memory pools on the host or of managed memory");
  }
  require(is_pinned && params.location.is_valid());
  require_flags(params.handle_types,
                devices.gpu().attribute("MemoryPoolSupportedHandleTypes").value_or(0));
  return devices.at(params.location.id, Status::InvalidValue).number();
}

void Pools::Usage::reserve_at_most(uint64_t bytes) {
  uint64_t& reserved = (*this)[ReservedBytes];
  reserved = round_up(std::max(std::min(bytes, reserved), (*this)[UsedBytes]), kChunkBytes);
  (*this)[MostReservedBytes] = std::max((*this)[MostReservedBytes], reserved);
}

/// Each wait of the host's returns what lies above the threshold.
template <class Use>
void Pools::with_usage(Pool& pool, const Use& use) {
  const uint64_t waits = devices_.at(pool.device).waits();
  pool.usage.with([&](Usage& usage) {
    if (std::exchange(usage.waits, waits) != waits) {
      usage.reserve_at_most(usage[ReleaseThreshold]);
    }
    use(usage);
  });
}

PoolHandle Pools::add(uint32_t device, uint64_t most_bytes) {
  return pools_.add(PoolPtr(new Pool{device, most_bytes}));
}

Pools::PoolPtr Pools::pool_for(std::string_view call, PoolHandle handle) {
  PoolPtr pool = pools_.at(handle, Status::InvalidValue);
  captures_.refuse_unsafe(call);
  return pool;
}

PoolHandle Pools::create(const PoolParams& params) {
  const uint32_t device = check_pool_params(devices_, params);
  captures_.refuse_unsafe("cudaMemPoolCreate");
  return add(device, round_up(params.most_bytes, kChunkBytes));
}

void Pools::destroy(PoolHandle handle) {
  choices_[pool_for("cudaMemPoolDestroy", handle)->device].with([&](Choice& choice) {
    require(handle != choice.usual);
    choice.current = choice.current == handle ? PoolHandle::None : choice.current;
  });
  pools_.remove(handle);
}

PoolHandle Pools::default_of(int device) {
  return choices_[devices_.at(device).number()].with([&](Choice& choice) {
    return choice.usual = choice.usual == PoolHandle::None ? add(device, 0) : choice.usual;
  });
}

PoolHandle Pools::current_of(int device) {
  const PoolHandle chosen = choices_[devices_.at(device).number()].get().current;
  return chosen == PoolHandle::None ? default_of(device) : chosen;
}

void Pools::make_current(int device, PoolHandle handle) {
  require(std::cmp_equal(pools_.at(handle, Status::InvalidValue)->device, device));
  choices_[device].with([&](Choice& choice) { choice.current = handle; });
}

void Pools::get_attribute(PoolHandle handle, int attribute, void* value) {
  const PoolAttribute asked = attribute_at(attribute, value);
  with_usage(*pool_for("cudaMemPoolGetAttribute", handle),
             [&](Usage& usage) { std::memcpy(value, &usage[asked], bytes_of(asked)); });
}

void Pools::set_attribute(PoolHandle handle, int attribute, const void* value) {
  const PoolAttribute changed = attribute_at(attribute, value);
  uint64_t number = 0;
  std::memcpy(&number, value, bytes_of(changed));
  with_usage(*pool_for("cudaMemPoolSetAttribute", handle), [&](Usage& usage) {
    if (changed <= ReleaseThreshold) {
      usage[changed] = changed == ReleaseThreshold ? number : std::min<uint64_t>(number, 1);
    } else {
      require(number == 0 && (changed == MostUsedBytes || changed == MostReservedBytes));
      usage[changed] = usage[changed == MostUsedBytes ? UsedBytes : ReservedBytes];
    }
  });
}

void Pools::trim(PoolHandle handle, uint64_t kept_bytes) {
  with_usage(*pool_for("cudaMemPoolTrimTo", handle),
             [&](Usage& usage) { usage.reserve_at_most(kept_bytes); });
}

// Access is kept for whole devices, so this opens more than the pool.
void Pools::set_access(PoolHandle handle, Location location, unsigned flags) {
  const uint32_t owner = pools_.at(handle, Status::InvalidValue)->device;
  require(flags == kNoAccess || flags == kReadAccess || flags == kFullAccess);
  require(location.is_valid());
  require(flags != kReadAccess && location.kind == Location::kDevice, Status::NotSupported);
  device::Device& guest = devices_.at(location.id);
  require(guest.number() != owner || flags == kFullAccess, Status::InvalidDevice);
  if (guest.number() != owner) {
    guest.set_mapped_peer(owner, flags == kFullAccess);
  }
}

uint64_t Pools::allocate(uint64_t bytes, std::optional<PoolHandle> handle, StreamHandle stream) {
  const device::StreamPtr queue = streams_.at(stream)->queue;
  const PoolHandle chosen = handle ? *handle : current_of(queue->device());
  const PoolPtr pool = pools_.at(chosen, Status::InvalidValue);
  if (bytes == 0) {
    return 0;
  }
  captures_.refuse_implicit_wait(*queue);
  if (captures_.is_captured(*queue)) {
    Node node = graph_memory_.allocating_node(bytes, pool->device);
    const uint64_t address = node.memory().address;
    captures_.capture(*queue, node);
    return address;
  }
  constexpr std::string_view kOrigin = "cudaMallocAsync";
  captures_.refuse_unsafe(kOrigin);
  uint64_t address = 0;
  with_usage(*pool, [&](Usage& usage) {
    if (pool->most_bytes != 0 && bytes > pool->most_bytes - usage[UsedBytes]) {
      refuse_with_note(kOrigin, "its pool would grow beyond its maxSize",
                       "Free some of the pool's memory first, or make it larger.",
                       Status::OutOfMemory);
    }
    address = devices_.allocate({.bytes = bytes, .device = pool->device, .outlives_reset = true},
                                kOrigin);
    usage[MostUsedBytes] = std::max(usage[MostUsedBytes], usage[UsedBytes] += bytes);
    usage.reserve_at_most(usage[ReservedBytes]);
  });
  allocations_.put(address, {pool, bytes, chosen});
  if (settings().checks) {
    streams_.submit(*streams_.at(stream), device::Lifetime{address, false, call_site()});
  }
  return address;
}

PoolHandle Pools::pool_of(uint64_t address) const {
  const std::optional<PoolAllocation> allocation = allocations_.find(address);
  return allocation ? allocation->handle : PoolHandle::None;
}

void Pools::give_back(uint64_t address) {
  const std::optional<PoolAllocation> allocation = allocations_.find(address);
  if (allocation && allocations_.remove(address)) {
    with_usage(*allocation->pool, [&](Usage& usage) { usage[UsedBytes] -= allocation->bytes; });
  }
}

void Pools::free(uint64_t address, StreamHandle stream) {
  const StreamPtr found = streams_.at(stream);
  if (address == 0) {
    return;
  }
  captures_.refuse_implicit_wait(*found->queue);
  if (captures_.is_captured(*found->queue)) {
    Node node = graph_memory_.freeing_node(address);
    captures_.capture(*found->queue, node);
    return;
  }
  captures_.refuse_unsafe("cudaFreeAsync");
  if (graph_memory_.is_known(address)) {
    // The command keeps the memory until the stream has come this far.
    const Node node = graph_memory_.freeing_node(address);
    graph_memory_.free(address);
    streams_.submit(*found, node.command);
    return;
  }
  const std::optional<memory::MemoryKind> kind = devices_.heap().kind_at(address);
  require(kind != memory::MemoryKind::Managed, Status::NotSupported);
  if (kind != memory::MemoryKind::Device || !devices_.heap().begin_free(address)) {
    refuse_free(devices_.memory(), address, kind == memory::MemoryKind::Device);
  }
  give_back(address);
  streams_.submit(*found, device::Lifetime{address, true, call_site_if_checked()});
}

}  // namespace warpsim::cuda
