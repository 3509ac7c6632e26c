// What becomes of an access that is misaligned or lies in no region.
#pragma once

#include <cstdint>

#include "sim/exec/context.h"

namespace warpsim::exec {

struct BadAccess {
  isa::Pc pc;
  unsigned lane;
  events::AccessKind kind;
  /// Not generic, and the address is the one in that space.
  isa::Space space;
  uint64_t address;
  uint32_t bytes;
};

Fault misaligned_fault(const Context& context, const BadAccess& access, uint32_t alignment);

/// Notes an access that a GPU would survive, since it is still close to memory of its space. Throws
/// the fault for any other.
void report_stray_access(Context& context, const BadAccess& access);

}  // namespace warpsim::exec
