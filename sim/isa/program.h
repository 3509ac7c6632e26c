// One kernel in executable form, with every function that it can reach.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "shared/support/diagnostic.h"
#include "sim/isa/flow_graph.h"
#include "sim/isa/instruction.h"

namespace warpsim::isa {

/// Where an instruction came from.
struct Origin {
  /// An index into Program::files. This is the line to blame: the innermost one of the user's own,
  /// where CUDA's headers were inlined. Line 0 means that the PTX has no line information.
  uint32_t file = 0;
  uint32_t line = 0;
  uint32_t column = 0;
  /// The line is in a header of the toolkit or the system, as no line of the user's was found.
  bool in_library = false;
  /// It is part of an algorithm of CUB or Thrust, or was inlined into one.
  bool in_algorithm = false;
  uint32_t ptx_line = 0;
  /// The instruction as the PTX spells it, on one line.
  std::string ptx;
};

/// A piece of a function's frame, or of the launch's parameters. In a frame, the offset is a
/// multiple of 4 and no two slots share a word.
struct Slot {
  uint32_t offset = 0;
  uint32_t bytes = 0;
};

/// How a value differs among the lanes that run an instruction together.
enum class Uniformity : uint8_t {
  Uniform,
  /// A uniform base, plus an offset for each lane that stays the same throughout a launch. That
  /// holds for as long as no sum wraps around before it is widened.
  Patterned,
  Varying,
};

struct VirtualRegister {
  Storage storage = Storage::None;
  /// Only the lanes that wrote it read it, so even a guarded write ends its earlier life.
  bool temporary = false;
  Uniformity uniformity = Uniformity::Varying;
  /// It has one value for each threadIdx, the same in every block. Computing that cannot fail.
  bool invariant = false;
};

/// Its code is one range of Program::code that cannot run past its end. It is laid out so that
/// running the lanes with the lowest Pc first rejoins them as early as can be: only a loop's branch
/// to its head goes backward, and the body of a loop is contiguous. A register that is live at its
/// entry starts as 0.
struct Function {
  std::string name;
  /// The value of a pointer to it, the same in every kernel of its module.
  uint64_t address = 0;
  /// Declared but not defined, as vprintf is: it has parameters and results, but no code.
  bool external = false;
  Pc entry = 0;
  Pc end = 0;
  /// Its range of Program::registers.
  Register first_register = 0;
  Register registers_end = 0;
  /// Its frame, for each thread: local variables, then its own and its calls' parameters.
  uint32_t frame_bytes = 0;
  uint32_t frame_alignment = 4;
  /// Where its local variables end.
  uint32_t local_bytes = 0;
  std::vector<Slot> parameters;
  std::vector<Slot> results;
};

/// Arguments are copied from the caller's frame to the callee's parameters, and results back.
struct Call {
  /// An index into Program::functions; none for an indirect call.
  std::optional<uint32_t> callee;
  std::vector<Slot> arguments;
  std::vector<Slot> results;
};

struct SharedArray {
  /// As the user's source spells it.
  std::string name;
  uint32_t address = 0;
  uint32_t bytes = 0;
  /// Where it would start if the arrays were packed from 0, as on a GPU.
  uint32_t packed_offset = 0;
};

/// Shared memory starts with the bytes that the system reserves. The arrays follow in rising order
/// with gaps of at least kGap before each, so that an overrun of one is not taken for a use of the
/// next. Each address equals its packed offset modulo 128, which keeps the banks.
struct SharedLayout {
  static constexpr uint32_t kReservedBytes = 1024;
  static constexpr uint32_t kGap = 16384;
  /// A block's own addresses lie below this. Those of its cluster's blocks follow, by rank.
  static constexpr uint32_t kBlockSpan = 1 << 26;
  /// More than any cluster has blocks.
  static constexpr uint32_t kRanks = 32;

  static constexpr uint64_t in_block(uint32_t rank, uint64_t address) {
    return (uint64_t{rank} + 1) * kBlockSpan + address % kBlockSpan;
  }
  /// Nothing for an address of the block's own, also one that ran a little below 0.
  static constexpr std::optional<uint32_t> rank_at(uint64_t address) {
    const uint64_t rank = address / kBlockSpan - 1;
    return rank < kRanks ? std::optional<uint32_t>(rank) : std::nullopt;
  }

  /// In a kernel with swizzles or matrix descriptors, addresses equal a GPU's up to multiples of
  /// this. Only its first three arrays have a gap before them.
  static constexpr uint32_t kHardwareSpan = 1 << 18;

  /// Of such a kernel, from a GPU's address.
  uint64_t address_at(uint64_t on_gpu) const {
    const SharedArray* holder = arrays.empty() ? &dynamic : &arrays.front();
    const auto consider = [&](const SharedArray& array) {
      holder = on_gpu >= kReservedBytes + array.packed_offset ? &array : holder;
    };
    std::ranges::for_each(arrays, consider);
    consider(dynamic);
    return holder->address / kHardwareSpan * uint64_t{kHardwareSpan} + on_gpu;
  }

  std::vector<SharedArray> arrays;
  /// Comes last, and every extern array is this one. Its size is the launch's, so `bytes` is 0.
  SharedArray dynamic;
};

/// A module's .const variables lie in global memory, and that is their generic address. In the
/// constant space each has a second, small one.
struct ConstantSpace {
  struct Variable {
    uint64_t address = 0;
    uint64_t generic = 0;
    uint64_t bytes = 0;
  };

  /// An address outside all variables moves with the nearest.
  uint64_t to_generic(uint64_t address) const {
    const Variable variable = nearest(address, &Variable::address);
    return address - variable.address + variable.generic;
  }
  uint64_t from_generic(uint64_t generic) const {
    const Variable variable = nearest(generic, &Variable::generic);
    return generic - variable.generic + variable.address;
  }
  /// A variable's end counts as in it.
  bool has_generic(uint64_t generic) const {
    return std::ranges::any_of(
        variables, [&](const Variable& one) { return generic - one.generic <= one.bytes; });
  }

  std::vector<Variable> variables;

 private:
  Variable nearest(uint64_t place, uint64_t Variable::*start) const {
    const auto found = std::ranges::min_element(variables, {}, [&](const Variable& one) {
      const uint64_t offset = place - one.*start;
      return offset < one.bytes ? 0 : std::min(-offset, offset - one.bytes + 1);
    });
    return found == variables.end() ? Variable{} : *found;
  }
};

struct Program {
  std::vector<Instruction> code;
  /// The kernel comes first. Its parameters are offsets in the launch's, not in its frame.
  std::vector<Function> functions;
  uint32_t parameter_bytes = 0;
  std::vector<VirtualRegister> registers;
  /// A predicate's is 0 or 1.
  std::vector<uint64_t> literals;
  std::vector<Call> calls;
  std::vector<std::vector<Pc>> branch_tables;
  /// What each Opcode::Unsupported stands for, such as "the instruction wgmma.fence.sync.aligned".
  std::vector<std::string> unsupported;
  SharedLayout shared;
  ConstantSpace constant_space;
  std::vector<Origin> origins;
  std::vector<std::string> files;
  FlowGraph flow;
  /// There was no listing to tell which products ptxas fuses into sums, so a rule decided.
  bool fused_by_rule = false;

  const Function& kernel() const { return functions.front(); }
  const Origin& origin_at(Pc pc) const { return origins[code[pc].origin]; }
  uint64_t literal(Operand operand) const { return literals[operand.index]; }
  Uniformity uniformity_of(Operand operand) const {
    return operand.is_register() ? registers[operand.index].uniformity : Uniformity::Uniform;
  }
  /// Whether it is a block of its own only because lanes may wait in the instruction before it.
  bool continues(const BasicBlock& block) const {
    return block.predecessors.size() == 1 &&
           flow.blocks[block.predecessors[0]].end == block.first &&
           (code[block.first - 1].unit() != Unit::Control ||
            code[block.first - 1].opcode == Opcode::Call);
  }
  /// Those that it may read before it writes them.
  const std::vector<Register>& unset_registers(const Function& function) const {
    return flow.block_at(function.entry).live_in;
  }

  SourceLocation location_at(Pc pc) const {
    const Origin& origin = origin_at(pc);
    return origin.line == 0 ? SourceLocation{}
                            : SourceLocation{files[origin.file], origin.line, origin.column};
  }
};

}  // namespace warpsim::isa
