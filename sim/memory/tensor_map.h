// A tensor map: how an array of up to five dimensions lies in global memory, and which box of it a
// bulk copy moves. CUDA keeps the layout of its 128 bytes opaque.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace warpsim::memory {

/// Numbered as tensormap.replace does.
enum class TensorElement : uint8_t {
  U8,
  U16,
  U32,
  S32,
  U64,
  S64,
  F16,
  F32,
  F32Ftz,
  F64,
  BF16,
  Tf32,
  Tf32Ftz,
};

constexpr uint32_t bytes_of(TensorElement element) {
  using enum TensorElement;
  return element == U8                                         ? 1
         : element == U16 || element == F16 || element == BF16 ? 2
         : element == U64 || element == S64 || element == F64  ? 8
                                                               : 4;
}

/// Rows of 32, 64 or 128 bytes in shared memory, whose 16-byte chunks trade places so that a column
/// of chunks lies in different banks.
enum class Swizzle : uint8_t { None, Bytes32, Bytes64, Bytes128 };

inline constexpr uint32_t kChunkBytes = 16;

constexpr uint32_t span_of(Swizzle swizzle) {
  return kChunkBytes << static_cast<unsigned>(swizzle);
}

/// Where the byte of that shared address really lies. The pattern starts with line `first_line`.
constexpr uint64_t swizzled(uint64_t address, Swizzle swizzle, uint32_t first_line = 0) {
  constexpr uint64_t kLine = span_of(Swizzle::Bytes128);
  return address ^ ((address / kLine - first_line) * kChunkBytes & (span_of(swizzle) - 1));
}

/// Dimension 0 is the one along which elements are adjacent.
struct TensorMap {
  static constexpr uint32_t kBytes = 128;
  static constexpr uint32_t kAlignment = 64;
  static constexpr uint32_t kMostDimensions = 5;

  uint64_t address;
  /// In bytes, from dimension 1 on.
  std::array<uint64_t, kMostDimensions - 1> strides;
  std::array<uint64_t, kMostDimensions> sizes;
  std::array<uint32_t, kMostDimensions> box;
  /// A copy takes every so many-th element of its box, but along dimension 0 all.
  std::array<uint32_t, kMostDimensions> steps;
  uint8_t last_dimension;
  TensorElement element;
  Swizzle swizzle;
  uint8_t interleaving;
  /// Whether what lies beyond the edge reads as NaN, and not as zero.
  uint8_t fills_with_nan;
};
static_assert(sizeof(TensorMap) <= TensorMap::kBytes);

/// Why no GPU takes the map, as in "it must have 1 to 5 dimensions". Empty if one does.
std::string_view broken_rule(const TensorMap& map);

}  // namespace warpsim::memory
