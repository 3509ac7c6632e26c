// How tensor cores spread a matrix over the registers of a warp.
//
// Every fragment is made of tiles of 8 lines. A group of four neighbouring lanes holds one line,
// and each of them a run of adjacent elements of it. Lines are rows, but in B they are columns.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "sim/isa/instruction.h"

namespace warpsim::exec {

enum class MatrixRole : uint8_t { A, B, Sum };

struct Fragment {
  static constexpr unsigned kTileLines = 8;
  static constexpr unsigned kLanesPerLine = 4;
  static constexpr unsigned kMostTiles = 8;
  /// Of the whole matrix.
  static constexpr unsigned kMostBytes = 2048;

  struct Corner {
    uint16_t line = 0;
    uint16_t position = 0;
  };

  isa::Type type = isa::Type::None;
  bool lines_are_columns = false;
  unsigned lines = 0;
  unsigned line_length = 0;
  /// The elements that a lane holds of each tile.
  unsigned run = 0;
  unsigned tile_count = 0;
  std::array<Corner, kMostTiles> tiles;
  /// Halves always take 8 registers in wmma's factors, which repeat the tiles to fill them.
  unsigned registers = 0;

  unsigned bits() const { return isa::bits_of(type); }
  unsigned bytes() const { return lines * line_length * bits() / 8; }
  unsigned register_bits() const { return type == isa::Type::F64 ? 64 : 32; }
  unsigned distinct_registers() const { return tile_count * run * bits() / register_bits(); }

  /// Calls `visit(register, first, step)` for each distinct register. In lane 0, its first element
  /// is number `first` of the matrix, counted line by line. Each further lane of a group starts
  /// `step` elements on.
  template <class Visit>
  void for_each_register(Visit visit) const {
    const unsigned per_register = register_bits() / bits();
    unsigned index = 0;
    for (unsigned tile = 0; tile < tile_count; ++tile) {
      for (unsigned element = 0; element < run; element += per_register) {
        visit(index++, tiles[tile].line * line_length + tiles[tile].position + element, run);
      }
    }
  }
};

/// Nothing for a shape and type that no tensor core takes in tiles.
std::optional<Fragment> fragment_of(const isa::Instruction& instruction, MatrixRole role,
                                    isa::Type type);

}  // namespace warpsim::exec
