// The allocations that the program made itself, with what it has said about each.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/device/advice.h"
#include "sim/memory/global_memory.h"

namespace warpsim::device {

class Heap {
 public:
  explicit Heap(memory::GlobalMemory& memory) : memory_(memory) {}

  /// `origin` names the call for messages. `flags` are the caller's own, and only kept.
  std::optional<uint64_t> allocate(uint64_t bytes, memory::MemoryKind kind, std::string_view origin,
                                   uint32_t flags = 0, uint32_t device = 0);
  /// Device memory that messages call by `label`, and not by its number.
  std::optional<uint64_t> allocate_labelled(uint64_t bytes, std::string label, uint32_t device);
  bool lend(std::byte* host, uint64_t bytes, std::string_view origin, uint32_t flags,
            uint32_t device);
  /// The kind of the allocation that starts at `address`. A module's variable is none of ours.
  std::optional<memory::MemoryKind> kind_at(uint64_t address) const;
  /// False unless one of ours starts at `address`.
  bool free(uint64_t address);
  /// Frees all that was made on one GPU.
  void clear(uint32_t device);

  /// Those that the program has to free.
  std::vector<memory::Allocation> allocations() const;
  uint32_t flags_of(const memory::Allocation& allocation) const;

  void advise(uint64_t address, uint64_t bytes, const std::function<void(Advice&)>& change);
  /// What all pages of the range agree on.
  Advice advice_for(uint64_t address, uint64_t bytes);

 private:
  struct Block {
    memory::MemoryKind kind;
    uint64_t bytes;
    uint32_t flags;
    uint32_t device;
  };

  std::optional<uint64_t> add(Block block, std::string label);
  std::string next_label(std::string_view origin) const;

  memory::GlobalMemory& memory_;
  mutable std::mutex mutex_;
  std::map<uint64_t, Block> blocks_;
  uint64_t made_ = 0;
  AdviceMap advice_;
};

}  // namespace warpsim::device
