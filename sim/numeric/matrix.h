// What a tensor core computes, bit for bit as Hopper's does, on matrices as a warp holds them.
//
// A matrix is made of tiles of 8 lines, and four neighbouring lanes hold each line of a tile. A
// factor's tile is one register, and its lines run along k. A sum's tile has 8 elements in each
// line, two to a lane: halves share a register, and wider elements take two.
#pragma once

#include <cstdint>

#include "sim/isa/instruction.h"

namespace warpsim::numeric {

inline constexpr unsigned kTileLines = 8;
inline constexpr unsigned kLanesPerLine = 4;
/// Of one matrix.
inline constexpr unsigned kMostTiles = 8;
inline constexpr unsigned kMostRegisters = 2 * kMostTiles;

/// A's rows, or B's columns.
struct Factor {
  isa::Type type = isa::Type::None;
  /// Its lines, in tiles.
  uint8_t bands = 0;
};

/// Each line of `first` is multiplied with each of `second`. The sum has a line for each of the
/// former.
struct MatrixProduct {
  Factor first;
  Factor second;
  /// The length of the factors' lines, in tiles. It is a power of two.
  uint8_t depth = 0;
  isa::Type addend_type = isa::Type::None;
  isa::Type result_type = isa::Type::None;
  isa::Rounding rounding = isa::Rounding::Unspecified;
  /// Whether integer sums stop at the ends of their range.
  bool saturates = false;
  /// Whether single bits are combined by xor, and not by and.
  bool counts_differences = false;
  /// Whether tf32 is added up one tile at a time, as wmma does, and not two.
  bool adds_single_tiles = false;
  bool is_of_warpgroup = false;
};

/// Each matrix's registers, band by band and along the lines. A result may be any other's register.
struct ProductRegisters {
  const void* const* first;
  const void* const* second;
  const void* const* addend;
  void* const* result;
};

using MatrixFunction = void (*)(const MatrixProduct& product, const ProductRegisters& registers);

/// Null for types that no tensor core takes together.
MatrixFunction matrix_function(const MatrixProduct& product);

}  // namespace warpsim::numeric
