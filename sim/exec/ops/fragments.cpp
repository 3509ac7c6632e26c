#include "sim/exec/ops/fragments.h"

#include <algorithm>
#include <bit>

namespace warpsim::exec {
namespace {

constexpr unsigned kHalfFactorRegisters = 8;
constexpr unsigned kLongestSide = 32;
/// A product is carried out in pieces of 16 lines, whose tiles go down before they go along.
constexpr unsigned kPieceLines = 16;

}  // namespace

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
  const unsigned tile_length = fragment.run * Fragment::kLanesPerLine;
  fragment.tile_count =
      fragment.lines / Fragment::kTileLines * (fragment.line_length / tile_length);
  if (fragment.lines % Fragment::kTileLines != 0 || fragment.line_length % tile_length != 0 ||
      fragment.tile_count == 0 || fragment.tile_count > Fragment::kMostTiles ||
      fragment.bytes() > Fragment::kMostBytes || std::max(shape.m, shape.n) > kLongestSide ||
      !std::has_single_bit(fragment.lines)) {
    return std::nullopt;
  }

  const unsigned piece_lines = role == MatrixRole::B && !is_wide
                                   ? Fragment::kTileLines
                                   : std::min(kPieceLines, fragment.lines);
  unsigned count = 0;
  for (unsigned piece = 0; piece < fragment.lines; piece += piece_lines) {
    for (unsigned position = 0; position < fragment.line_length; position += tile_length) {
      for (unsigned line = piece; line < piece + piece_lines; line += Fragment::kTileLines) {
        fragment.tiles[count++] = {static_cast<uint16_t>(line), static_cast<uint16_t>(position)};
      }
    }
  }
  const bool repeats =
      instruction.opcode != isa::Opcode::Mma && role != MatrixRole::Sum && type == isa::Type::F16;
  fragment.registers = repeats ? kHalfFactorRegisters : fragment.distinct_registers();
  return fragment;
}

}  // namespace warpsim::exec
