// Gives one instruction of the PTX the operands that its row of the table describes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/lower/decode.h"
#include "sim/lower/operands.h"

namespace warpsim::lower {

class RowTranslator {
 public:
  RowTranslator(const ptx::Module& module, Operands& operands, const ptx::Instruction& syntax)
      : module_(module), operands_(operands), syntax_(syntax) {}

  /// Emits the instruction, with all its operands.
  void translate(const Decoded& decoded);

  void add_source(isa::Instruction& instruction, char letter, const ptx::Operand& operand);
  void add_results(isa::Instruction& instruction, std::string_view allowed,
                   const ptx::Operand& operand);
  void expect_operands(size_t count) const;
  /// As in "the instruction add.s32".
  std::string spelling() const;

 private:
  void add_address(isa::Instruction& instruction, const ptx::Operand& operand);
  void add_texture(isa::Instruction& instruction, const ptx::Operand& operand);
  void add_value(isa::Instruction& instruction, const ptx::Operand& operand, isa::Type type);
  std::vector<ptx::Operand> scalars_of(const isa::Instruction& instruction, char letter,
                                       const ptx::Operand& operand);
  isa::Type scalar_type(const isa::Instruction& instruction, char letter,
                        const ptx::Operand& scalar, size_t count) const;
  [[noreturn]] void fail_count(size_t least, size_t most) const;

  const ptx::Module& module_;
  Operands& operands_;
  const ptx::Instruction& syntax_;
};

}  // namespace warpsim::lower
