// The forms of the arithmetic instructions, enumerated from the instruction table.
#pragma once

#include <string>
#include <vector>

#include "sim/isa/instruction.h"

namespace warpsim::numeric::test {

/// An instruction with one choice of types and modifiers.
struct Form {
  isa::Opcode opcode;
  std::string spelling;
  /// An atomic's result is what it leaves in memory, and its first source what was there.
  std::vector<isa::Type> results;
  std::vector<isa::Type> sources;

  /// Whether `word` is one of the spelling's dotted words.
  bool has(const std::string& word) const;
  bool is_approximate() const { return has("approx") || has("full"); }
};

/// All that the table allows. PTX allows only some of them, and ptxas knows which.
std::vector<Form> candidate_forms();

}  // namespace warpsim::numeric::test
