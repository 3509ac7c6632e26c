#include "sim/lower/row.h"

#include <algorithm>
#include <span>
#include <utility>

#include "sim/lower/shape.h"

namespace warpsim::lower {
namespace {

using isa::Opcode;
using isa::Type;
using Kind = ptx::Operand::Kind;
using Syntax = std::span<const ptx::Operand>;

/// The modifiers settle whether some operands that the table calls optional are there.
std::string_view source_letters(const Decoded& decoded) {
  const isa::Instruction& instruction = decoded.instruction;
  std::string_view letters = isa::row_of(instruction.opcode).sources;
  const auto last_only_if = [&](bool present) {
    return letters.substr(0, letters.size() - (present ? 1 : 2));
  };
  if (decoded.reads_carry || decoded.writes_carry) {
    return last_only_if(false);
  }
  switch (instruction.opcode) {
    case Opcode::Atomic:
      return last_only_if(instruction.combine == isa::Combine::Cas);
    case Opcode::Set:
    case Opcode::Setp:
      return last_only_if(instruction.combine != isa::Combine::None);
    case Opcode::Min:
    case Opcode::Max:
      if (instruction.has(isa::Flag::XorSign) || instruction.type != Type::F32) {
        return last_only_if(false);
      }
      return instruction.has(isa::Flag::Abs) ? last_only_if(true) : letters;
    case Opcode::BulkLoad:
    case Opcode::TensorLoad:
      return last_only_if(instruction.has(isa::Flag::Multicast));
    case Opcode::CvtPack:
      return last_only_if(instruction.third_type != Type::None);
    case Opcode::Cvt:
      return last_only_if(!isa::is_integer(instruction.type) && !isa::is_float(instruction.type) &&
                          instruction.source_type == Type::F32);
    default:
      return letters;
  }
}

/// Moves suffixes such as .b3210 and .h1 from the operands' names into the instruction.
void take_selectors(std::span<ptx::Operand> operands, isa::Instruction& instruction) {
  constexpr size_t kMostPieces = 4;
  for (size_t i = 0; i < std::min(operands.size(), instruction.selectors.size()); ++i) {
    std::string_view& name = operands[i].name;
    const size_t dot = name.rfind('.');
    if (dot == std::string_view::npos || dot + 2 >= name.size()) {
      continue;
    }
    const char unit = name[dot + 1];
    const std::string_view digits = name.substr(dot + 2);
    if ((unit != 'b' && unit != 'h') || digits.size() > kMostPieces ||
        digits.find_first_not_of(unit == 'b' ? "01234567" : "0123") != std::string_view::npos) {
      continue;
    }
    isa::Selector& selector = instruction.selectors[i];
    selector.bits = unit == 'b' ? 8 : 16;
    selector.count = digits.size();
    for (const char digit : digits) {
      selector.pieces = selector.pieces << 4 | (digit - '0');
    }
    name = name.substr(0, dot);
  }
}

}  // namespace

void RowTranslator::translate(const Decoded& decoded) {
  isa::Instruction instruction = decoded.instruction;
  const isa::Row& row = isa::row_of(instruction.opcode);
  const size_t before = row.results.empty() ? 0 : 1;
  const size_t after = decoded.has_cache_policy ? 1 : 0;
  std::vector<ptx::Operand> all = syntax_.operands;
  if (instruction.is_video()) {
    take_selectors(all, instruction);
  }
  const std::string_view allowed = source_letters(decoded);
  const auto letters = all.size() >= before + after
                           ? letters_for(allowed, all.size() - before - after)
                           : std::nullopt;
  if (!letters && row.unit == isa::Unit::Texture) {
    throw NotBuilt(spelling() + " with an offset or a depth to compare");
  }
  if (!letters) {
    const size_t optional = std::ranges::count(allowed, '?');
    const size_t least = before + after + allowed.size() - 2 * optional;
    fail_count(least, least + optional);
  }
  // Only a kernel's parameters have a window among the generic addresses.
  if (instruction.space == isa::Space::CallParameter && row.unit != isa::Unit::Memory) {
    instruction.space = isa::Space::KernelParameter;
  }
  for (size_t i = 0; i < letters->size(); ++i) {
    add_source(instruction, (*letters)[i], all[before + i]);
  }
  if (before != 0) {
    const bool has_carry = decoded.reads_carry || decoded.writes_carry;
    add_results(instruction, has_carry ? row.results.substr(0, 1) : row.results, all.front());
  }
  if (instruction.opcode == Opcode::WarpgroupMma) {
    add_source(instruction, 'f', all.front());
  }
  if (decoded.reads_carry) {
    instruction.sources.push_back(operands_.carry());
  }
  if (decoded.writes_carry) {
    instruction.results.push_back(operands_.carry());
  }
  operands_.emit(std::move(instruction));
}

void RowTranslator::add_source(isa::Instruction& instruction, char letter,
                               const ptx::Operand& operand) {
  if (letter == 'm') {
    return add_address(instruction, operand);
  }
  if (letter == 'x') {
    return add_texture(instruction, operand);
  }
  const std::vector<ptx::Operand> scalars = scalars_of(instruction, letter, operand);
  for (const ptx::Operand& scalar : scalars) {
    add_value(instruction, scalar, scalar_type(instruction, letter, scalar, scalars.size()));
  }
}

void RowTranslator::add_value(isa::Instruction& instruction, const ptx::Operand& operand,
                              Type type) {
  ptx::Operand plain = operand;
  const bool subtracts = instruction.opcode == Opcode::VMad && std::exchange(plain.negated, false);
  instruction.sources.push_back(operands_.source(plain, type));
  instruction.sources.back().negated |= subtracts;
}

void RowTranslator::add_address(isa::Instruction& instruction, const ptx::Operand& operand) {
  const bool is_bare = operand.kind == Kind::Name || operand.kind == Kind::Literal;
  const bool has_brackets = operand.kind == Kind::Address || operand.kind == Kind::Element;
  if (instruction.opcode == Opcode::IsSpace ? !is_bare : !has_brackets) {
    module_.fail(operand.position, instruction.opcode == Opcode::IsSpace
                                       ? "Expected a register that holds an address."
                                       : "Expected an address in square brackets.");
  }
  instruction.sources.push_back(instruction.sources.empty()
                                    ? operands_.address(operand, instruction)
                                    : operands_.whole_address(operand));
}

void RowTranslator::add_texture(isa::Instruction& instruction, const ptx::Operand& operand) {
  if (operand.kind != Kind::Address || operand.parts.empty()) {
    module_.fail(operand.position, "Expected a texture and its coordinates, as in [t, {x, y}].");
  }
  if (operand.parts.size() > 1) {
    throw NotBuilt(spelling() + " with a sampler of its own");
  }
  add_value(instruction, {.name = operand.name, .position = operand.position}, Type::B64);
  add_source(instruction, 'f', operand.parts.front());
}

Type RowTranslator::scalar_type(const isa::Instruction& instruction, char letter,
                                const ptx::Operand& scalar, size_t count) const {
  const size_t before = instruction.sources.size();
  if (instruction.opcode == Opcode::WarpgroupMma && count == 1 &&
      (before == 0 || before == instruction.sources_of_a())) {
    return Type::B64;
  }
  // cp.async takes a predicate in place of the size to read.
  if (letter == 'f' || instruction.opcode == Opcode::AsyncCopy) {
    return operands_.own_type(scalar, instruction.type == Type::F64 ? Type::B64 : Type::B32);
  }
  return type_of(letter, instruction, count);
}

void RowTranslator::add_results(isa::Instruction& instruction, std::string_view allowed,
                                const ptx::Operand& operand) {
  const Syntax results = operand.kind == Kind::Pair ? Syntax(operand.parts) : Syntax(&operand, 1);
  const auto letters = letters_for(allowed, results.size());
  if (!letters && instruction.unit() == isa::Unit::Texture) {
    throw NotBuilt(spelling() + " on a sparse texture");
  }
  if (!letters) {
    module_.fail(operand.position, results.size() == 1 ? "Expected two results, as in a|p."
                                                       : "Expected one result, but found two.");
  }
  for (size_t i = 0; i < results.size(); ++i) {
    const char letter = (*letters)[i];
    const std::vector<ptx::Operand> scalars = scalars_of(instruction, letter, results[i]);
    for (const ptx::Operand& scalar : scalars) {
      instruction.results.push_back(
          operands_.result(scalar, scalar_type(instruction, letter, scalar, scalars.size())));
    }
  }
}

std::vector<ptx::Operand> RowTranslator::scalars_of(const isa::Instruction& instruction,
                                                    char letter, const ptx::Operand& operand) {
  const size_t wanted = letter == 'v' ? instruction.elements : 1;
  std::vector<ptx::Operand> scalars =
      operand.kind == Kind::Sink ? std::vector(wanted, operand) : operands_.elements(operand);
  const size_t count = scalars.size();
  if (letter == 'h') {
    if ((count != 2 && count != 4) || count > isa::bytes_of(instruction.type)) {
      module_.fail(operand.position, "Expected 2 or 4 pieces of at least a byte each.");
    }
  } else if (letter != 'f' && count != wanted) {
    module_.fail(operand.position, "Expected " + std::to_string(wanted) +
                                       (wanted == 1 ? " value" : " values") + ", but found " +
                                       std::to_string(count) + ".");
  }
  return scalars;
}

std::string RowTranslator::spelling() const {
  return "the instruction " + compact_mnemonic(syntax_.mnemonic);
}

void RowTranslator::expect_operands(size_t count) const {
  if (syntax_.operands.size() != count) {
    fail_count(count, count);
  }
}

void RowTranslator::fail_count(size_t least, size_t most) const {
  const std::string range =
      std::to_string(least) + (most > least ? " to " + std::to_string(most) : "");
  module_.fail(syntax_.position, "Expected " + range + (most == 1 ? " operand" : " operands") +
                                     " for " + spelling() + ", but found " +
                                     std::to_string(syntax_.operands.size()) + ".");
}

}  // namespace warpsim::lower
