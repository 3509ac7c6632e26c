#include "sim/lower/indexing.h"

#include <algorithm>
#include <optional>

#include "sim/lower/flow_graph.h"

namespace warpsim::lower {
namespace {

using isa::Instruction;
using isa::Opcode;
using isa::Pc;

/// A negative or a huge factor would upset the order of the addresses.
constexpr uint64_t kLargestScale = 1 << 20;

class Folder {
 public:
  Folder(Routine& kernel, const ConstantBank& constants)
      : kernel_(kernel),
        constants_(constants),
        readers_(kernel.registers.size()),
        last_writers_(kernel.registers.size()) {
    for (const Instruction& instruction : kernel.code) {
      for (const isa::Operand& source : instruction.sources) {
        if (source.is_register()) {
          ++readers_[source.offset];
        }
      }
    }
  }

  void fold(const Block& block) {
    begin_ = block.begin;
    for (Pc pc = block.begin; pc < block.end; ++pc) {
      if (kernel_.code[pc].moves_one_word()) {
        fold_access(kernel_.code[pc]);
      }
      for (const isa::Operand& result : kernel_.code[pc].results) {
        last_writers_[result.offset] = pc;
      }
    }
  }

 private:
  /// The instruction of this block that gave the register its value in all lanes, if it is such a
  /// one.
  std::optional<Pc> writer_of(const isa::Operand& operand, Opcode opcode) const {
    const std::optional<Pc> pc =
        operand.is_register() ? last_writers_[operand.offset] : std::nullopt;
    if (!pc || *pc < begin_) {
      return std::nullopt;
    }
    const Instruction& writer = kernel_.code[*pc];
    const bool fits = writer.opcode == opcode && isa::is_integer(writer.type) &&
                      !writer.guard.present() && writer.schedule != isa::Schedule::Invariant;
    return fits ? pc : std::nullopt;
  }

  bool is_uniform(const isa::Operand& operand) const {
    return !operand.is_register() || kernel_.registers[operand.offset].uniform;
  }

  void fold_access(Instruction& access) {
    const std::optional<Pc> sum = writer_of(access.sources[0], Opcode::Add);
    if (!sum || access.sources[0].storage != isa::Storage::DoubleWord) {
      return;
    }
    const std::vector<isa::Operand>& terms = kernel_.code[*sum].sources;
    const size_t base = is_uniform(terms[0]) ? 0 : 1;
    const std::optional<Pc> product = writer_of(terms[1 - base], Opcode::MulWide);
    if (!is_uniform(terms[base]) || !product || *product > *sum) {
      return;
    }
    const Instruction& multiply = kernel_.code[*product];
    const isa::Operand& index = multiply.sources[0];
    if (!index.is_register() || last_writers_[index.offset] > product ||
        multiply.sources[1].is_register()) {
      return;
    }
    const uint64_t scale = constants_.value_of(multiply.sources[1]);
    if (scale == 0 || scale > kLargestScale) {
      return;
    }
    access.indexing = {terms[base], index, static_cast<uint32_t>(scale),
                       isa::is_signed(multiply.type)};
    if (drop_reader(*sum)) {
      drop_reader(*product);
    }
  }

  /// Tells whether that was the last one of the instruction's result.
  bool drop_reader(Pc writer) {
    Instruction& instruction = kernel_.code[writer];
    if (--readers_[instruction.results[0].offset] == 0) {
      instruction.schedule = isa::Schedule::Never;
    }
    return instruction.schedule == isa::Schedule::Never;
  }

  Routine& kernel_;
  const ConstantBank& constants_;
  /// Both by register.
  std::vector<uint32_t> readers_;
  std::vector<std::optional<Pc>> last_writers_;
  Pc begin_ = 0;
};

}  // namespace

void fold_indexing(Routine& kernel, const ConstantBank& constants) {
  Folder folder(kernel, constants);
  for (const Block& block : find_blocks(kernel)) {
    folder.fold(block);
  }
}

}  // namespace warpsim::lower
