// What one lane computes for an arithmetic instruction, bit for bit as a GPU does.
#pragma once

#include <array>
#include <cstdint>

#include "sim/isa/instruction.h"

namespace warpsim::numeric {

/// The instruction's operands in the table's order, as raw bits; a predicate is 0 or 1. The bits of
/// a source above its type mean nothing, and a source that was left out is 0.
using LaneSources = std::array<uint64_t, 4>;

/// The bits above a result's type are 0, except that a conversion extends a signed integer.
struct LaneResults {
  uint64_t first = 0;
  uint64_t second = 0;
};

using LaneFunction = LaneResults (*)(const isa::Instruction&, const LaneSources&);

/// The meaning of an instruction of Unit::Arithmetic or Unit::Special, or of Slct; null for a form
/// that has none. It needs the host's default floating-point mode, and leaves that mode as it was.
LaneFunction lane_function(const isa::Instruction& instruction);

/// What an atomic or a reduction leaves in memory that held `old`. `space` is the one that the
/// address hit. `other` is the value that a compare-and-swap stores.
uint64_t atomic_result(const isa::Instruction& instruction, isa::Space space, uint64_t old,
                       uint64_t operand, uint64_t other);

}  // namespace warpsim::numeric
