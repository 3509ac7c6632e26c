// What the bulk copies of plain bytes and of tensors have in common. One lane issues such a copy,
// and it is done at once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "sim/exec/ops/raw_access.h"

namespace warpsim::exec {

class BulkCopy {
 public:
  BulkCopy(Context& context, const Step& step, unsigned lane)
      : context_(context), step_(step), lane_(lane) {}

  Context& context() const { return context_; }
  const isa::Instruction& instruction() const { return *step_.instruction; }
  uint64_t value(size_t source) const;
  uint64_t address(size_t source) const { return address_in(context_, step_, source, lane_); }

  /// Checks an access and tells the observers. Null where it faulted and the launch went on.
  std::byte* reach(events::AccessKind kind, Span span) const;
  /// Stores `bytes` at `place`, or combines them with what is there if `reduction` says how.
  void write(const isa::Instruction& reduction, isa::Space space, uint64_t place,
             uint32_t alignment, std::span<const std::byte> bytes) const;

  /// Calls `write(place)` for each block that the copy goes to, and counts `bytes` off that block's
  /// mbarrier. That is source number `barrier`, which a multicast's mask follows.
  template <class Write>
  void deliver(size_t barrier, uint64_t bytes, const Write& write) const {
    if (!instruction().has(isa::Flag::Multicast)) {
      write(address(0));
      return count_off(address(barrier), bytes);
    }
    for (const unsigned rank : LaneMask(static_cast<uint16_t>(value(barrier + 1)))) {
      write(isa::SharedLayout::in_block(rank, address(0)));
      count_off(isa::SharedLayout::in_block(rank, address(barrier)), bytes);
    }
  }

  /// Ends the launch as a GPU does, with an illegal instruction.
  [[noreturn]] void refuse(const std::string& cause, const char* remedy,
                           DiagnosticKind kind = DiagnosticKind::Trap) const;
  [[noreturn]] void refuse_unsupported(const std::string& what) const {
    throw unsupported_fault(context_, step_.pc, lane_, what);
  }

 private:
  void count_off(uint64_t barrier, uint64_t bytes) const;

  Context& context_;
  const Step& step_;
  const unsigned lane_;
};

template <void (*kCopy)(const BulkCopy&)>
void for_each_issuer(Context& context, const Step& step, LaneMask lanes) {
  for (const unsigned lane : lanes) {
    kCopy({context, step, lane});
  }
}

}  // namespace warpsim::exec
