#include "sim/cuda/virtual_memory.h"

#include <algorithm>
#include <bit>

#include "sim/cuda/mistakes.h"

namespace warpsim::cuda {
namespace {

constexpr unsigned kReadAccess = 1;
constexpr unsigned kFullAccess = 3;

void require_whole_granules(uint64_t number) {
  if (number == 0 || number % VirtualMemory::kGranuleBytes != 0) {
    refuse_with_note("A call that maps memory", "an address or a size is no multiple of 2 MiB",
                     "Round it to what cuMemGetAllocationGranularity gives.");
  }
}

/// The entry that starts at `address`, or else the last one below it.
template <class Map>
auto at_or_below(Map& map, uint64_t address) {
  const auto above = map.upper_bound(address);
  require(above != map.begin());
  return std::prev(above);
}

}  // namespace

uint64_t VirtualMemory::reserve(uint64_t bytes, uint64_t alignment) {
  require_whole_granules(bytes);
  require(std::popcount(alignment) <= 1);
  const std::optional<uint64_t> address =
      devices_.memory().reserve(bytes, std::max(alignment, kGranuleBytes));
  if (!address) {
    refuse_allocation("cuMemAddressReserve", bytes);
  }
  const std::lock_guard lock(mutex_);
  return reservations_.emplace(*address, bytes).first->first;
}

void VirtualMemory::unreserve(uint64_t address, uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  require(reservation_of(address, bytes).bytes == bytes);
  require(mappings_.lower_bound(address) == mappings_.lower_bound(address + bytes));
  reservations_.erase(address);
  devices_.memory().unreserve(address);
}

PhysicalHandle VirtualMemory::create(uint64_t bytes, uint32_t device, std::any description) {
  require_whole_granules(bytes);
  auto memory = devices_.memory().create_physical(bytes, device);
  if (!memory) {
    refuse_allocation("cuMemCreate", bytes);
  }
  const std::lock_guard lock(mutex_);
  return physicals_
      .emplace(PhysicalHandle{++handles_given_},
               Physical{std::move(memory), std::move(description)})
      .first->first;
}

VirtualMemory::Physical& VirtualMemory::physical(PhysicalHandle handle) {
  const auto found = physicals_.find(handle);
  require(found != physicals_.end());
  return found->second;
}

void VirtualMemory::release(PhysicalHandle handle) {
  const std::lock_guard lock(mutex_);
  if (--physical(handle).references == 0) {
    physicals_.erase(handle);
  }
}

std::any VirtualMemory::description_of(PhysicalHandle handle) {
  const std::lock_guard lock(mutex_);
  return physical(handle).description;
}

VirtualMemory::Mapping& VirtualMemory::mapping_at(uint64_t address) {
  auto& [start, mapping] = *at_or_below(mappings_, address);
  require(address - start < mapping.bytes);
  return mapping;
}

PhysicalHandle VirtualMemory::retain(uint64_t address) {
  const std::lock_guard lock(mutex_);
  const Mapping& mapping = mapping_at(address);
  ++physicals_.try_emplace(mapping.handle, mapping.physical).first->second.references;
  return mapping.handle;
}

memory::Slot VirtualMemory::reservation_of(uint64_t address, uint64_t bytes) const {
  const auto [start, size] = *at_or_below(reservations_, address);
  require(bytes <= size && address - start <= size - bytes);
  return {start, size};
}

std::vector<uint64_t> VirtualMemory::mappings_of(uint64_t address, uint64_t bytes) const {
  std::vector<uint64_t> starts;
  uint64_t next = address;
  for (; next - address < bytes; next += mappings_.at(next).bytes) {
    require(mappings_.contains(next));
    starts.push_back(next);
  }
  require(bytes != 0 && next - address == bytes);
  return starts;
}

void VirtualMemory::map(uint64_t address, uint64_t bytes, PhysicalHandle handle) {
  require_whole_granules(address);
  require_whole_granules(bytes);
  const std::lock_guard lock(mutex_);
  const auto memory = physical(handle).memory;
  reservation_of(address, bytes);
  require(bytes == memory->bytes, Status::NotSupported);
  const auto next = mappings_.lower_bound(address + bytes);
  require(next == mappings_.begin() ||
          std::prev(next)->first + std::prev(next)->second.bytes <= address);
  require(devices_.memory().map(address, *memory), Status::OutOfMemory);
  mappings_.emplace(address, Mapping{bytes, handle, {memory, physical(handle).description, 0}});
}

// Queued work may still use the memory.
void VirtualMemory::unmap(uint64_t address, uint64_t bytes) {
  devices_.synchronize_all();
  const std::lock_guard lock(mutex_);
  const memory::Slot reservation = reservation_of(address, bytes);
  for (const uint64_t start : mappings_of(address, bytes)) {
    mappings_.erase(start);
  }
  publish(reservation);
  devices_.memory().unmap({address, bytes});
}

// Access is kept for whole devices, so this opens more than the range to another GPU.
void VirtualMemory::set_access(uint64_t address, uint64_t bytes, Location location,
                               unsigned flags) {
  require(flags == 0 || flags == kReadAccess || flags == kFullAccess);
  require(location.kind == Location::kDevice);
  device::Device& guest = devices_.at(location.id, Status::InvalidValue);
  const std::lock_guard lock(mutex_);
  for (const uint64_t start : mappings_of(address, bytes)) {
    Mapping& mapping = mappings_.at(start);
    mapping.access[guest.number()] = flags;
    if (flags != 0 && mapping.physical.memory->device != guest.number()) {
      guest.set_mapped_peer(mapping.physical.memory->device, true);
    }
  }
  publish(reservation_of(address, bytes));
}

unsigned VirtualMemory::access(uint64_t address, Location location) {
  require(location.kind == Location::kDevice);
  const uint32_t device = devices_.at(location.id, Status::InvalidValue).number();
  const std::lock_guard lock(mutex_);
  return mapping_at(address).access[device];
}

void VirtualMemory::publish(memory::Slot reservation) {
  std::vector<memory::Allocation> runs;
  for (auto next = mappings_.lower_bound(reservation.address);
       next != mappings_.lower_bound(reservation.address + reservation.bytes); ++next) {
    const auto& [start, mapping] = *next;
    if (mapping.access == decltype(mapping.access){}) {
      continue;
    }
    if (runs.empty() || runs.back().address + runs.back().bytes != start) {
      runs.push_back({.address = start,
                      .label = "the memory that cuMemMap mapped",
                      .device = mapping.physical.memory->device});
    }
    runs.back().bytes += mapping.bytes;
  }
  devices_.memory().set_accessible(reservation, std::move(runs));
}

}  // namespace warpsim::cuda
