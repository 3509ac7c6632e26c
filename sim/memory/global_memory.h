// The memory that kernels reach through global addresses: device, pinned and managed allocations.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/memory/arena.h"
#include "sim/memory/texture.h"

namespace warpsim::memory {

inline constexpr uint64_t kHostPageBytes = 4096;

enum class MemoryKind : uint8_t {
  Device,  // The host cannot read it at its address.
  Pinned,  // These three have the same address on the host.
  Managed,
  Registered,  // The program's own memory, mapped for the device.
};

struct Allocation {
  uint64_t address = 0;
  uint64_t bytes = 0;
  /// Where the simulator finds the bytes.
  std::byte* host = nullptr;
  MemoryKind kind = MemoryKind::Device;
  /// How a message calls it: "allocation 2 (cudaMalloc)", "the __constant__ variable weights".
  std::string label;
  bool freed = false;
  /// The GPU that it was made on.
  uint32_t device = 0;
  /// Made by a kernel's malloc, so it can come and go during a launch.
  bool from_heap = false;
  /// Tells it from others that had its address.
  uint64_t serial = 0;
  /// On a GPU its bytes would be undefined at first, and the host cannot set them unseen.
  bool starts_unset = false;

  /// The host can read so many bytes on either side of it.
  uint32_t margin() const;
  /// Whether the `count` bytes from `first` all lie inside.
  bool holds(uint64_t first, uint64_t count) const {
    return first >= address && first - address <= bytes && count <= bytes - (first - address);
  }
};

/// Device memory without an address of its own, which can be mapped at several.
struct PhysicalMemory {
  std::byte* host = nullptr;
  uint64_t bytes = 0;
  uint32_t device = 0;
};

/// Allocations are aligned to 512 bytes and have gaps between them, memory is committed when it is
/// touched, and freed addresses are quarantined before their reuse. Safe from many threads.
class GlobalMemory {
 public:
  /// All GPUs share one range of addresses, and each has `device_bytes`.
  explicit GlobalMemory(uint64_t device_bytes, uint32_t devices = 1);
  ~GlobalMemory();

  /// Zeroed memory, or nothing if there is no room.
  std::optional<Allocation> allocate(uint64_t bytes, MemoryKind kind, std::string label,
                                     uint32_t device = 0, bool starts_unset = false);
  /// Maps the program's own memory for the device. False if a live allocation overlaps it.
  bool register_host(std::byte* host, uint64_t bytes, std::string label, uint32_t device = 0);
  /// False unless a live allocation starts at `address`.
  bool free(uint64_t address);

  /// Device addresses with nothing behind them, or nothing if there is no room.
  std::optional<uint64_t> reserve(uint64_t bytes, uint64_t alignment);
  void unreserve(uint64_t address);
  /// Null if there is no room. It goes with the last pointer to it, which this has to outlive.
  std::shared_ptr<PhysicalMemory> create_physical(uint64_t bytes, uint32_t device);
  /// Puts it behind reserved addresses. False if the host has no room for that.
  bool map(uint64_t address, const PhysicalMemory& physical);
  void unmap(Slot range);
  /// Makes `parts` the only allocations in a reserved range. They need no host and no serial.
  void set_accessible(Slot reserved, std::vector<Allocation> parts);

  /// A kernel's malloc and free. The first malloc fixes the size of the device's heap.
  std::optional<uint64_t> allocate_in_heap(uint32_t device, uint64_t bytes, uint64_t heap_bytes);
  bool free_in_heap(uint32_t device, uint64_t address);
  bool has_heap(uint32_t device) const;
  void drop_heap(uint32_t device);

  TextureTable& textures() const;

  /// What is left for allocations of the kind Device.
  uint64_t free_device_bytes(uint32_t device = 0) const;
  /// Whether `address` lies in the range that the host cannot touch. Takes no lock.
  bool in_device_range(uint64_t address) const;

  /// The live allocation that holds the byte at `address`.
  std::optional<Allocation> find(uint64_t address) const;
  /// For an address in no live allocation: the freed one that holds it, or else the closest one.
  /// Nothing if the address is not even in a gap beside an allocation, so that a GPU would fault.
  std::optional<Allocation> nearest(uint64_t address) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace warpsim::memory
