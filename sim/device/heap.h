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

#include "sim/memory/global_memory.h"

namespace warpsim::device {

/// A device's number, or one of these.
using Processor = int;
inline constexpr Processor kHostProcessor = -1;
inline constexpr Processor kNoProcessor = -2;

/// Hints about managed memory. They change no result, and are kept for the program to read back.
struct Advice {
  bool read_mostly = false;
  bool accessed_by_host = false;
  /// A bit for each.
  uint32_t accessed_by_devices = 0;
  Processor preferred = kNoProcessor;
  Processor last_prefetch = kNoProcessor;
};

class Heap {
 public:
  explicit Heap(memory::GlobalMemory& memory) : memory_(memory) {}

  /// `origin` names the call for messages. `flags` are the caller's own, and only kept.
  std::optional<uint64_t> allocate(uint64_t bytes, memory::MemoryKind kind, std::string_view origin,
                                   uint32_t flags = 0, uint32_t device = 0);
  /// Device memory that messages call by `label`, and not by its number.
  std::optional<uint64_t> allocate_labelled(uint64_t bytes, std::string label);
  bool lend(std::byte* host, uint64_t bytes, std::string_view origin, uint32_t flags);
  /// The kind of the allocation that starts at `address`. A module's variable is none of ours.
  std::optional<memory::MemoryKind> kind_at(uint64_t address) const;
  /// False unless one of ours starts at `address`.
  bool free(uint64_t address);
  /// Frees all that was made on one GPU.
  void clear(uint32_t device);

  /// Those that the program has to free.
  std::vector<memory::Allocation> allocations() const;
  uint32_t flags_of(const memory::Allocation& allocation) const;

  /// Advice is held for whole pages, as on a GPU.
  void advise(uint64_t address, uint64_t bytes, const std::function<void(Advice&)>& change);
  /// What all pages of the range agree on.
  Advice advice_for(uint64_t address, uint64_t bytes);

 private:
  struct Block {
    memory::MemoryKind kind;
    uint64_t bytes;
    uint32_t flags;
    uint32_t device = 0;
  };
  using AdviceMap = std::map<uint64_t, Advice>;

  std::optional<uint64_t> add(Block block, std::string label);
  std::string next_label(std::string_view origin) const;
  AdviceMap::iterator split_at(uint64_t address);
  std::pair<AdviceMap::iterator, AdviceMap::iterator> pages_of(uint64_t address, uint64_t bytes);

  memory::GlobalMemory& memory_;
  mutable std::mutex mutex_;
  std::map<uint64_t, Block> blocks_;
  uint64_t made_ = 0;
  /// Each entry holds from its address up to the next entry's.
  AdviceMap advice_{{0, Advice{}}};
};

}  // namespace warpsim::device
