#include "sim/memory/global_memory.h"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <deque>
#include <iterator>
#include <map>
#include <mutex>
#include <shared_mutex>
#include <utility>
#include <vector>

#include "shared/support/bits.h"
#include "sim/memory/device_heap.h"

namespace warpsim::memory {
namespace {

constexpr uint64_t kAlignment = 512;
/// A GPU maps its memory in pages of 2 MB, so an access that misses by less mostly survives.
constexpr uint64_t kDevicePageBytes = 2 << 20;
constexpr uint64_t kLargestGapBytes = 16 << 20;
/// A freed address is used again after this many later frees, or when nothing else is left.
constexpr size_t kQuarantinedAllocations = 4096;

/// Room for the gaps, for the quarantine, and for managed memory beyond the GPU's own. The host
/// has one such range and the device two. Under a limit on the address space, they must leave the
/// program its share.
uint64_t address_space_for(uint64_t device_bytes) {
  constexpr uint64_t kSpaceFactor = 3;
  constexpr uint64_t kSpareBytes = 1 << 30;
  constexpr uint64_t kShares = 5;
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &limit);
  return std::min<uint64_t>(kSpaceFactor * device_bytes + kSpareBytes, limit.rlim_cur / kShares);
}

/// The gap on each side grows with the allocation, as do the mistakes in indexing it.
constexpr uint64_t gap_for(uint64_t bytes) {
  return std::clamp(round_up(bytes, kGranuleBytes), kGranuleBytes, kLargestGapBytes);
}

Slot slot_of(const Allocation& allocation) {
  const uint64_t gap = gap_for(allocation.bytes);
  return {allocation.address - gap, round_up(allocation.bytes, kGranuleBytes) + 2 * gap};
}

uint64_t device_bytes_of(uint64_t bytes, MemoryKind kind) {
  return kind == MemoryKind::Device ? round_up(bytes, kAlignment) : 0;
}

/// 0 inside, and 1 for the bytes that touch it.
uint64_t distance(const Allocation& allocation, uint64_t address) {
  if (address < allocation.address) {
    return allocation.address - address;
  }
  const uint64_t offset = address - allocation.address;
  return offset < allocation.bytes ? 0 : offset - allocation.bytes + 1;
}

bool is_beside(const Allocation& allocation, uint64_t address) {
  const uint64_t reach = allocation.kind == MemoryKind::Registered
                             ? kHostPageBytes
                             : std::max(kDevicePageBytes, gap_for(allocation.bytes));
  return distance(allocation, address) <= reach;
}

}  // namespace

uint32_t Allocation::margin() const {
  return from_heap || kind == MemoryKind::Registered ? 0 : gap_for(bytes);
}

struct GlobalMemory::State {
  State(uint64_t device_bytes, uint32_t devices)
      : device_arena(address_space_for(device_bytes * devices), Arena::Visibility::Hidden),
        host_arena(address_space_for(device_bytes), Arena::Visibility::Open),
        free_device_bytes(devices, device_bytes),
        heaps(devices) {}

  /// The block of a heap that `address` is in or beside.
  std::optional<Allocation> in_heap(uint64_t address) const {
    for (uint32_t device = 0; device < heaps.size(); ++device) {
      const std::optional<DeviceHeap>& heap = heaps[device];
      if (const auto block =
              heap && heap->contains(address) ? heap->nearest(address) : std::nullopt) {
        return Allocation{.address = block->address,
                          .bytes = block->bytes,
                          .host = device_arena.host_of(block->address),
                          .label = "a block from malloc",
                          .freed = block->freed,
                          .device = device,
                          .from_heap = true,
                          .serial = block->serial,
                          .starts_unset = true};
      }
    }
    return std::nullopt;
  }

  Arena& arena_for(MemoryKind kind) {
    return kind == MemoryKind::Device ? device_arena : host_arena;
  }

  void end_longest_rest() {
    const auto node = allocations.extract(quarantined.front());
    quarantined.pop_front();
    arena_for(node.mapped().kind).give_back(slot_of(node.mapped()));
  }

  std::optional<Slot> take_slot(Arena& arena, uint64_t bytes) {
    std::optional<Slot> slot = arena.take(bytes);
    while (!slot && !quarantined.empty()) {
      end_longest_rest();
      slot = arena.take(bytes);
    }
    return slot;
  }

  /// The last allocation that starts at or below `address`.
  const Allocation* at_or_below(uint64_t address) const {
    const auto above = allocations.upper_bound(address);
    return above == allocations.begin() ? nullptr : &std::prev(above)->second;
  }

  const Allocation* above(uint64_t address) const {
    const auto found = allocations.upper_bound(address);
    return found == allocations.end() ? nullptr : &found->second;
  }

  std::shared_mutex mutex;
  Arena device_arena;
  Arena host_arena;
  std::vector<uint64_t> free_device_bytes;
  std::vector<std::optional<DeviceHeap>> heaps;
  TextureTable textures;
  uint64_t last_serial = 0;
  /// The live and the quarantined ones, by address.
  std::map<uint64_t, Allocation> allocations;
  std::deque<uint64_t> quarantined;
  /// With their gaps, by the address that the program got.
  std::map<uint64_t, Slot> reservations;
};

GlobalMemory::GlobalMemory(uint64_t device_bytes, uint32_t devices)
    : state_(std::make_unique<State>(device_bytes, devices)) {}

GlobalMemory::~GlobalMemory() = default;

std::optional<Allocation> GlobalMemory::allocate(uint64_t bytes, MemoryKind kind, std::string label,
                                                 uint32_t device, bool starts_unset) {
  const std::unique_lock lock(state_->mutex);
  Arena& arena = state_->arena_for(kind);
  if (bytes > arena.bytes() || device_bytes_of(bytes, kind) > state_->free_device_bytes[device]) {
    return std::nullopt;
  }
  Allocation allocation{.bytes = bytes,
                        .kind = kind,
                        .label = std::move(label),
                        .device = device,
                        .serial = ++state_->last_serial,
                        .starts_unset = starts_unset};
  const std::optional<Slot> slot = state_->take_slot(arena, slot_of(allocation).bytes);
  if (!slot) {
    return std::nullopt;
  }
  allocation.address = slot->address + gap_for(bytes);
  allocation.host = arena.host_of(allocation.address);
  state_->free_device_bytes[device] -= device_bytes_of(bytes, kind);
  state_->allocations.emplace(allocation.address, allocation);
  return allocation;
}

bool GlobalMemory::register_host(std::byte* host, uint64_t bytes, std::string label,
                                 uint32_t device) {
  const auto address = reinterpret_cast<uint64_t>(host);
  const std::unique_lock lock(state_->mutex);
  const Allocation* below = state_->at_or_below(address);
  const Allocation* above = state_->above(address);
  if (state_->device_arena.contains(address) || state_->host_arena.contains(address) ||
      (below != nullptr && distance(*below, address) == 0) ||
      (above != nullptr && above->address - address < bytes)) {
    return false;
  }
  state_->allocations.emplace(address, Allocation{.address = address,
                                                  .bytes = bytes,
                                                  .host = host,
                                                  .kind = MemoryKind::Registered,
                                                  .label = std::move(label),
                                                  .device = device,
                                                  .serial = ++state_->last_serial});
  return true;
}

bool GlobalMemory::free(uint64_t address) {
  const std::unique_lock lock(state_->mutex);
  const auto found = state_->allocations.find(address);
  if (found == state_->allocations.end() || found->second.freed) {
    return false;
  }
  Allocation& allocation = found->second;
  if (allocation.kind == MemoryKind::Registered) {
    state_->allocations.erase(found);
    return true;
  }
  allocation.freed = true;
  state_->arena_for(allocation.kind).discard(slot_of(allocation));
  state_->free_device_bytes[allocation.device] +=
      device_bytes_of(allocation.bytes, allocation.kind);
  state_->quarantined.push_back(address);
  if (state_->quarantined.size() > kQuarantinedAllocations) {
    state_->end_longest_rest();
  }
  return true;
}

std::optional<uint64_t> GlobalMemory::reserve(uint64_t bytes, uint64_t alignment) {
  const std::unique_lock lock(state_->mutex);
  Arena& arena = state_->device_arena;
  const std::optional<Slot> slot =
      std::max(bytes, alignment) > arena.bytes()
          ? std::nullopt
          : state_->take_slot(arena,
                              round_up(bytes + alignment, kGranuleBytes) + 2 * gap_for(bytes));
  if (!slot) {
    return std::nullopt;
  }
  const uint64_t address = round_up(slot->address + gap_for(bytes), alignment);
  state_->reservations.emplace(address, *slot);
  return address;
}

void GlobalMemory::unreserve(uint64_t address) {
  const std::unique_lock lock(state_->mutex);
  state_->device_arena.give_back(state_->reservations.extract(address).mapped());
}

std::shared_ptr<PhysicalMemory> GlobalMemory::create_physical(uint64_t bytes, uint32_t device) {
  const std::unique_lock lock(state_->mutex);
  void* const host = bytes > state_->free_device_bytes[device]
                         ? MAP_FAILED
                         : mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                                MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (host == MAP_FAILED) {
    return nullptr;
  }
  state_->free_device_bytes[device] -= bytes;
  return {new PhysicalMemory{static_cast<std::byte*>(host), bytes, device},
          [this](const PhysicalMemory* physical) {
            const std::unique_lock held(state_->mutex);
            state_->free_device_bytes[physical->device] += physical->bytes;
            munmap(physical->host, physical->bytes);
            delete physical;
          }};
}

// From no bytes of a shared mapping, mremap makes a second one of the same pages.
bool GlobalMemory::map(uint64_t address, const PhysicalMemory& physical) {
  return mremap(physical.host, 0, physical.bytes, MREMAP_MAYMOVE | MREMAP_FIXED,
                state_->device_arena.host_of(address)) != MAP_FAILED;
}

void GlobalMemory::unmap(Slot range) {
  if (mmap(state_->device_arena.host_of(range.address), range.bytes, PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0) == MAP_FAILED) {
    throw std::bad_alloc();
  }
}

void GlobalMemory::set_accessible(Slot reserved, std::vector<Allocation> parts) {
  const std::unique_lock lock(state_->mutex);
  auto& allocations = state_->allocations;
  allocations.erase(allocations.lower_bound(reserved.address),
                    allocations.lower_bound(reserved.address + reserved.bytes));
  for (Allocation& part : parts) {
    part.host = state_->device_arena.host_of(part.address);
    part.serial = ++state_->last_serial;
    allocations.emplace(part.address, std::move(part));
  }
}

std::optional<uint64_t> GlobalMemory::allocate_in_heap(uint32_t device, uint64_t bytes,
                                                       uint64_t heap_bytes) {
  const std::unique_lock lock(state_->mutex);
  std::optional<DeviceHeap>& heap = state_->heaps[device];
  if (!heap) {
    const uint64_t space = std::min(DeviceHeap::space_for(heap_bytes),
                                    round_up(state_->device_arena.bytes() / 2, kGranuleBytes));
    const std::optional<Slot> slot = state_->take_slot(state_->device_arena, space);
    if (!slot) {
      return std::nullopt;
    }
    heap.emplace(*slot, heap_bytes);
  }
  return heap->allocate(bytes, ++state_->last_serial);
}

bool GlobalMemory::free_in_heap(uint32_t device, uint64_t address) {
  const std::unique_lock lock(state_->mutex);
  return state_->heaps[device] && state_->heaps[device]->free(address);
}

bool GlobalMemory::has_heap(uint32_t device) const {
  const std::shared_lock lock(state_->mutex);
  return state_->heaps[device].has_value();
}

void GlobalMemory::drop_heap(uint32_t device) {
  const std::unique_lock lock(state_->mutex);
  if (const std::optional<DeviceHeap> heap = std::exchange(state_->heaps[device], std::nullopt)) {
    state_->device_arena.give_back(heap->slot());
  }
}

TextureTable& GlobalMemory::textures() const { return state_->textures; }

uint64_t GlobalMemory::free_device_bytes(uint32_t device) const {
  const std::shared_lock lock(state_->mutex);
  return state_->free_device_bytes[device];
}

bool GlobalMemory::in_device_range(uint64_t address) const {
  return state_->device_arena.contains(address);
}

std::optional<Allocation> GlobalMemory::find(uint64_t address) const {
  const std::shared_lock lock(state_->mutex);
  const std::optional<Allocation> block = state_->in_heap(address);
  const Allocation* below = block ? &*block : state_->at_or_below(address);
  if (below == nullptr || below->freed || distance(*below, address) != 0) {
    return std::nullopt;
  }
  return *below;
}

std::optional<Allocation> GlobalMemory::nearest(uint64_t address) const {
  const std::shared_lock lock(state_->mutex);
  if (std::optional<Allocation> block = state_->in_heap(address)) {
    return block;
  }
  const Allocation* best = nullptr;
  for (const Allocation* candidate : {state_->at_or_below(address), state_->above(address)}) {
    if (candidate != nullptr && is_beside(*candidate, address) &&
        (best == nullptr || distance(*candidate, address) < distance(*best, address))) {
      best = candidate;
    }
  }
  return best == nullptr ? std::nullopt : std::optional(*best);
}

}  // namespace warpsim::memory
