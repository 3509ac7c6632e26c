// What the instruction table's letters mean for one instruction's operands.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "sim/isa/instruction.h"

namespace warpsim::lower {

/// One letter for each of `count` operands, with as many optional ones as it takes. There is no
/// answer if `letters` does not allow that many.
std::optional<std::string> letters_for(std::string_view letters, size_t count);

/// The type of the operand with this letter. `pieces` is how many stand for an h.
isa::Type type_of(char letter, const isa::Instruction& instruction, size_t pieces = 1);

}  // namespace warpsim::lower
