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

#include "shared/support/diagnostic.h"
#include "sim/device/memory_advice.h"
#include "sim/memory/global_memory.h"

namespace warpsim::device {

class Heap {
 public:
  struct Request {
    uint64_t bytes = 0;
    memory::MemoryKind kind = memory::MemoryKind::Device;
    /// The caller's own, and only kept.
    uint32_t flags = 0;
    uint32_t device = 0;
    bool outlives_reset = false;
    /// The host's call, where the run is checked.
    SourceLocation call;
    /// The context that it ends with.
    const void* owner = nullptr;
  };

  struct Leak {
    memory::Allocation allocation;
    SourceLocation call;
  };

  explicit Heap(memory::GlobalMemory& memory) : memory_(memory) {}

  /// `origin` names the call for messages.
  std::optional<uint64_t> allocate(const Request& request, std::string_view origin);
  /// Memory that messages call by `label`, and not by its number.
  std::optional<uint64_t> allocate_labelled(const Request& request, std::string label);
  bool register_host(std::byte* host, const Request& request, std::string_view origin);
  /// The kind of the allocation that starts at `address`. A module's variable is none of ours.
  std::optional<memory::MemoryKind> kind_at(uint64_t address) const;
  /// False unless one of ours starts at `address`.
  bool free(uint64_t address);
  /// Notes that a stream is going to free it. False if one is already.
  bool begin_free(uint64_t address);
  /// Frees what was made on one GPU, by any owner unless one is given.
  void clear(uint32_t device, const void* owner = nullptr);

  /// Those that the program has to free.
  std::vector<Leak> leaks() const;
  /// Empty for a module's variable.
  Request request_of(const memory::Allocation& allocation) const;

  void advise(uint64_t address, uint64_t bytes, const std::function<void(Advice&)>& change);
  /// What all pages of the range agree on.
  Advice advice_for(uint64_t address, uint64_t bytes);

 private:
  struct Block : Request {
    bool is_being_freed = false;
  };

  std::optional<uint64_t> add(const Request& request, std::string label);
  std::string next_label(std::string_view origin) const;

  memory::GlobalMemory& memory_;
  mutable std::mutex mutex_;
  std::map<uint64_t, Block> blocks_;
  uint64_t made_ = 0;
  AdviceMap advice_;
};

}  // namespace warpsim::device
