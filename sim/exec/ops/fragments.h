// How tensor cores spread a matrix over the registers of a warp.
//
// Every fragment is made of tiles of 8 lines. A group of four neighbouring lanes holds one line,
// and each of them a run of adjacent elements of it. Lines are rows, but in B they are columns.
#pragma once

#include <cstdint>
#include <optional>

#include "sim/exec/context.h"
#include "sim/isa/instruction.h"
#include "sim/numeric/matrix.h"

namespace warpsim::exec {

enum class MatrixRole : uint8_t { A, B, Sum };

struct Fragment {
  /// Of the whole matrix.
  static constexpr unsigned kMostBytes = 2048;

  isa::Type type = isa::Type::None;
  bool lines_are_columns = false;
  unsigned lines = 0;
  unsigned line_length = 0;
  /// The elements that a lane holds of each tile.
  unsigned run = 0;
  /// An instruction lists the tiles piece by piece, and in each they go down before they go along.
  unsigned piece_bands = 0;
  /// Halves always take 8 registers in wmma's factors, which repeat the tiles to fill them.
  unsigned registers = 0;

  unsigned bits() const { return isa::bits_of(type); }
  unsigned bytes() const { return lines * line_length * bits() / 8; }
  unsigned register_bits() const { return type == isa::Type::F64 ? 64 : 32; }
  /// Its size in tiles. A band is the tiles that have the same lines.
  unsigned bands() const { return lines / numeric::kTileLines; }
  unsigned depth() const { return line_length / (run * numeric::kLanesPerLine); }
  unsigned registers_per_tile() const { return run * bits() / register_bits(); }
  unsigned distinct_registers() const { return bands() * depth() * registers_per_tile(); }

  /// Where the instruction lists the register that is number `index` if they are counted band by
  /// band, and then copy by copy.
  unsigned operand_of(unsigned index) const;
};

/// Nothing for a shape and type that no tensor core takes in tiles.
std::optional<Fragment> fragment_of(const isa::Instruction& instruction, MatrixRole role,
                                    isa::Type type);

[[noreturn, gnu::cold]] void reject_partial_warp(const Context& context, const Step& step,
                                                 LaneMask lanes);

inline void require_whole_warp(const Context& context, const Step& step, LaneMask lanes) {
  if (!lanes.full()) {
    reject_partial_warp(context, step, lanes);
  }
}

}  // namespace warpsim::exec
