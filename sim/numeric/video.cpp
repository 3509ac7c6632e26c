// The SIMD video instructions, which work on the two halves or the four bytes of a word.
#include <cstdlib>

#include "sim/numeric/compare.h"
#include "sim/numeric/family.h"
#include "sim/numeric/integer.h"

namespace warpsim::numeric {
namespace {

int add(const Instruction&, int a, int b) { return a + b; }
int subtract(const Instruction&, int a, int b) { return a - b; }
/// Halves are rounded away from zero.
int average(const Instruction&, int a, int b) { return (a + b) - (a + b) / 2; }
int distance(const Instruction&, int a, int b) { return std::abs(a - b); }
int minimum(const Instruction&, int a, int b) { return std::min(a, b); }
int maximum(const Instruction&, int a, int b) { return std::max(a, b); }
int compare(const Instruction& instruction, int a, int b) {
  return holds(instruction.compare, a <=> b) ? 1 : 0;
}

/// The results are packed, or under .add summed onto the third source.
template <unsigned Count, auto Operation>
LaneResults piecewise(const Instruction& instruction, const LaneSources& sources) {
  constexpr unsigned kPiece = 32 / Count;
  const bool names_result = instruction.third_type != Type::None;
  const Type a_type = names_result ? instruction.source_type : instruction.type;
  const Type b_type = names_result ? instruction.third_type : instruction.source_type;
  uint64_t packed = 0;
  uint64_t sum = sources[2];
  for (unsigned shift = 0; shift < 32; shift += kPiece) {
    Int128 value =
        Operation(instruction, integer_value(sources[0] >> shift, kPiece, isa::is_signed(a_type)),
                  integer_value(sources[1] >> shift, kPiece, isa::is_signed(b_type)));
    if (instruction.has(Flag::Sat)) {
      value = saturate(value, kPiece, isa::is_signed(instruction.type));
    }
    packed |= zero_extend(value, kPiece) << shift;
    sum += value;
  }
  return {instruction.combine == Combine::Add ? zero_extend(sum, 32) : packed};
}

}  // namespace

LaneFunction video_function(const Instruction& instruction) {
  if (instruction.combine != Combine::None && instruction.combine != Combine::Add) {
    return nullptr;
  }
  // clang-format off
  switch (instruction.opcode) {
    case Opcode::VAdd2: return piecewise<2, add>;
    case Opcode::VAdd4: return piecewise<4, add>;
    case Opcode::VSub2: return piecewise<2, subtract>;
    case Opcode::VSub4: return piecewise<4, subtract>;
    case Opcode::VAvrg2: return piecewise<2, average>;
    case Opcode::VAvrg4: return piecewise<4, average>;
    case Opcode::VAbsDiff2: return piecewise<2, distance>;
    case Opcode::VAbsDiff4: return piecewise<4, distance>;
    case Opcode::VMin2: return piecewise<2, minimum>;
    case Opcode::VMin4: return piecewise<4, minimum>;
    case Opcode::VMax2: return piecewise<2, maximum>;
    case Opcode::VMax4: return piecewise<4, maximum>;
    case Opcode::VSet2: return piecewise<2, compare>;
    case Opcode::VSet4: return piecewise<4, compare>;
    default: return nullptr;
  }
  // clang-format on
}

}  // namespace warpsim::numeric
