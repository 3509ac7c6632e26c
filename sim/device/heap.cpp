#include "sim/device/heap.h"

#include <utility>

namespace warpsim::device {

std::string Heap::next_label(std::string_view origin) const {
  return "allocation " + std::to_string(made_ + 1) + " (" + std::string(origin) + ")";
}

std::optional<uint64_t> Heap::allocate(const Request& request, std::string_view origin) {
  const std::lock_guard lock(mutex_);
  return add(request, next_label(origin));
}

std::optional<uint64_t> Heap::allocate_labelled(const Request& request, std::string label) {
  const std::lock_guard lock(mutex_);
  return add(request, std::move(label));
}

std::optional<uint64_t> Heap::add(const Request& request, std::string label) {
  const auto allocation =
      memory_.allocate(request.bytes, request.kind, std::move(label), request.device,
                       request.kind == memory::MemoryKind::Device);
  if (!allocation) {
    return std::nullopt;
  }
  ++made_;
  blocks_.emplace(allocation->address, Block{request});
  return allocation->address;
}

bool Heap::register_host(std::byte* host, const Request& request, std::string_view origin) {
  const std::lock_guard lock(mutex_);
  if (!memory_.register_host(host, request.bytes, next_label(origin), request.device)) {
    return false;
  }
  ++made_;
  blocks_.emplace(reinterpret_cast<uint64_t>(host), Block{request});
  return true;
}

std::optional<memory::MemoryKind> Heap::kind_at(uint64_t address) const {
  const std::lock_guard lock(mutex_);
  const auto found = blocks_.find(address);
  return found == blocks_.end() ? std::nullopt : std::optional(found->second.kind);
}

bool Heap::free(uint64_t address) {
  const std::lock_guard lock(mutex_);
  const auto block = blocks_.extract(address);
  if (block.empty()) {
    return false;
  }
  if (block.mapped().kind == memory::MemoryKind::Managed) {
    advice_.forget(address, block.mapped().bytes);
  }
  return memory_.free(address);
}

bool Heap::begin_free(uint64_t address) {
  const std::lock_guard lock(mutex_);
  const auto found = blocks_.find(address);
  return found != blocks_.end() && !std::exchange(found->second.is_being_freed, true);
}

void Heap::clear(uint32_t device, const void* owner) {
  std::vector<uint64_t> addresses;
  {
    const std::lock_guard lock(mutex_);
    for (const auto& [address, block] : blocks_) {
      if (block.device == device && !block.outlives_reset &&
          (owner == nullptr || block.owner == owner)) {
        addresses.push_back(address);
      }
    }
  }
  for (const uint64_t address : addresses) {
    free(address);
  }
}

std::vector<Heap::Leak> Heap::leaks() const {
  const std::lock_guard lock(mutex_);
  std::vector<Leak> all;
  for (const auto& [address, block] : blocks_) {
    if (const auto allocation = memory_.find(address);
        allocation && block.kind != memory::MemoryKind::Registered) {
      all.push_back({*allocation, block.call});
    }
  }
  return all;
}

Heap::Request Heap::request_of(const memory::Allocation& allocation) const {
  const std::lock_guard lock(mutex_);
  const auto found = blocks_.find(allocation.address);
  return found == blocks_.end() ? Request{} : Request(found->second);
}

void Heap::advise(uint64_t address, uint64_t bytes, const std::function<void(Advice&)>& change) {
  const std::lock_guard lock(mutex_);
  advice_.change(address, bytes, change);
}

Advice Heap::advice_for(uint64_t address, uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  return advice_.common_to(address, bytes);
}

}  // namespace warpsim::device
