#include "sim/exec/ops/fragments.h"

#include <algorithm>
#include <bit>

namespace warpsim::exec {
namespace {

constexpr unsigned kHalfFactorRegisters = 8;
constexpr unsigned kLongestSide = 32;
/// A product is carried out in pieces of 16 lines.
constexpr unsigned kPieceBands = 2;

}  // namespace

void reject_partial_warp(const Context& context, const Step& step, LaneMask lanes) {
  throw fatal_fault(
      Ending::Trap, context, step.pc, lanes.first(), DiagnosticKind::Sync,
      "Only " + std::to_string(lanes.count()) +
          " lanes of the warp reached a tensor-core instruction, which takes all 32.",
      "Make the thread block a multiple of 32 threads, and branch by whole warps here.");
}

unsigned Fragment::operand_of(unsigned index) const {
  const unsigned of_copy = index % distinct_registers();
  const unsigned band = of_copy / registers_per_tile() / depth();
  const unsigned along = of_copy / registers_per_tile() % depth();
  const unsigned tile = (band / piece_bands * depth() + along) * piece_bands + band % piece_bands;
  return index - of_copy + tile * registers_per_tile() + index % registers_per_tile();
}

std::optional<Fragment> fragment_of(const isa::Instruction& instruction, MatrixRole role,
                                    isa::Type type) {
  const isa::MatrixShape shape = instruction.shape;
  // A wide product is done as its own transpose, so that B and the sum trade places with A.
  const bool is_wide = shape.n > shape.m;
  Fragment fragment{.type = type};
  if (role == MatrixRole::Sum) {
    fragment.lines_are_columns = is_wide;
    fragment.lines = is_wide ? shape.n : shape.m;
    fragment.line_length = is_wide ? shape.m : shape.n;
    fragment.run = 2;
  } else {
    fragment.lines_are_columns = role == MatrixRole::B;
    fragment.lines = role == MatrixRole::B ? shape.n : shape.m;
    fragment.line_length = shape.k;
    fragment.run = fragment.register_bits() / fragment.bits();
  }
  const unsigned tile_count = fragment.bands() * fragment.depth();
  if (!std::has_single_bit(fragment.lines) || !std::has_single_bit(fragment.line_length) ||
      tile_count == 0 || tile_count > numeric::kMostTiles ||
      fragment.bytes() > Fragment::kMostBytes || std::max(shape.m, shape.n) > kLongestSide) {
    return std::nullopt;
  }
  fragment.piece_bands =
      role == MatrixRole::B && !is_wide ? 1 : std::min(kPieceBands, fragment.bands());
  const bool repeats =
      instruction.opcode != isa::Opcode::Mma && role != MatrixRole::Sum && type == isa::Type::F16;
  fragment.registers = repeats ? kHalfFactorRegisters : fragment.distinct_registers();
  return fragment;
}

}  // namespace warpsim::exec
