// Virtual memory management: ranges of addresses, physical memory, and the mappings between them.
// Mappings that touch and may be accessed are one allocation to kernels and copies.
#pragma once

#include <any>
#include <map>
#include <memory>
#include <mutex>

#include "sim/cuda/devices.h"
#include "sim/cuda/handles.h"
#include "sim/cuda/location.h"

namespace warpsim::cuda {

class VirtualMemory {
 public:
  static constexpr uint64_t kGranuleBytes = 2 << 20;

  explicit VirtualMemory(Devices& devices) : devices_(devices) {}

  uint64_t reserve(uint64_t bytes, uint64_t alignment);
  void unreserve(uint64_t address, uint64_t bytes);

  /// `description` is only kept, to be read back. So compression changes no estimate.
  PhysicalHandle create(uint64_t bytes, uint32_t device, std::any description);
  /// The memory stays for as long as it is mapped.
  void release(PhysicalHandle handle);
  std::any description_of(PhysicalHandle handle);
  /// Takes another reference to what is mapped there.
  PhysicalHandle retain(uint64_t address);

  void map(uint64_t address, uint64_t bytes, PhysicalHandle handle);
  void unmap(uint64_t address, uint64_t bytes);
  /// `flags` are as in both APIs.
  void set_access(uint64_t address, uint64_t bytes, Location location, unsigned flags);
  unsigned access(uint64_t address, Location location);

 private:
  struct Physical {
    std::shared_ptr<memory::PhysicalMemory> memory;
    std::any description;
    uint64_t references = 1;
  };

  struct Mapping {
    uint64_t bytes;
    PhysicalHandle handle;
    Physical physical;
    /// By the device's number.
    std::array<uint8_t, RunSettings::kMostGpus> access{};
  };

  /// These need the lock.
  Physical& physical(PhysicalHandle handle);
  Mapping& mapping_at(uint64_t address);
  /// Refuses a range that does not lie in one.
  memory::Slot reservation_of(uint64_t address, uint64_t bytes) const;
  /// The starts of the mappings that make up the range. Refuses one with a gap or a part of one.
  std::vector<uint64_t> mappings_of(uint64_t address, uint64_t bytes) const;
  void publish(memory::Slot reservation);

  Devices& devices_;
  std::mutex mutex_;
  uint64_t handles_given_ = 0;
  std::map<PhysicalHandle, Physical> physicals_;
  /// By their addresses.
  std::map<uint64_t, uint64_t> reservations_;
  std::map<uint64_t, Mapping> mappings_;
};

}  // namespace warpsim::cuda
