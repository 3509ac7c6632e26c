// What a tensor core computes, bit for bit as Hopper's does.
#pragma once

#include <cstddef>

#include "sim/isa/instruction.h"

namespace warpsim::numeric {

/// `lines` runs of k packed elements: A's rows, or B's columns. A fragment bounds their number.
struct Factor {
  isa::Type type;
  unsigned lines;
  const std::byte* elements;
};

bool can_multiply(isa::Type a, isa::Type b, isa::Type c, isa::Type d);

/// Adds the product of each line of `first` with each of `second` to `sum`, which has a row for
/// each of the former. Its elements come as `sum_type`, and leave as the instruction's type.
void multiply_add(const isa::Instruction& instruction, const Factor& first, const Factor& second,
                  isa::Type sum_type, std::byte* sum);

}  // namespace warpsim::numeric
