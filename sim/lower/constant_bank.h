// A program's constants: each value once, spread over the lanes so that it reads like a register.
#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "sim/isa/program.h"

namespace warpsim::lower {

class ConstantBank {
 public:
  /// A predicate is true for any value but 0, and a word takes the value's low half.
  isa::Operand get(uint64_t value, isa::Storage storage);
  /// Of a word or a double word that `get` has given.
  uint64_t value_of(isa::Operand constant) const;
  std::vector<isa::Program::ConstantBlock> release() { return std::move(blocks_); }

 private:
  template <class T>
  void append(const T& lanes);

  std::vector<isa::Program::ConstantBlock> blocks_;
  std::map<std::pair<isa::Storage, uint64_t>, uint32_t> offsets_;
};

}  // namespace warpsim::lower
