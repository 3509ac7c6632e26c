#include "sim/numeric/warpgroup_bytes.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "sim/numeric/format.h"

namespace warpsim::numeric {
namespace {

using isa::Type;

constexpr int kKeptBits = 13;
constexpr unsigned kTileBytes = 16;
constexpr unsigned kLength = 2 * kTileBytes;

struct Line {
  std::array<float, kLength> values;
  /// The power of two that each one's exponent stands for; 0 for a zero.
  std::array<float, kLength> scales;
};

template <Format F>
float scale_of(float value) {
  const auto power = std::bit_cast<float>(
      static_cast<uint32_t>(std::bit_cast<uint32_t>(value) & kSingle.infinity()));
  return value == 0 ? 0 : std::max(power, static_cast<float>(power_of_two(F.lowest_exponent())));
}

template <Format F>
Line line_of(const void* const* tiles, unsigned number) {
  Line line{};
  for (unsigned k = 0; k < kLength; ++k) {
    const auto* tile = static_cast<const uint8_t*>(tiles[number / kTileLines * 2 + k / kTileBytes]);
    line.values[k] =
        static_cast<float>(value_of<F>(tile[number % kTileLines * kTileBytes + k % kTileBytes]));
    line.scales[k] = scale_of<F>(line.values[k]);
  }
  return line;
}

using Lines = std::array<Line, size_t{kMostTiles} / 2 * kTileLines>;

void read_lines(Factor factor, const void* const* tiles, Lines& lines) {
  for (unsigned number = 0; number < factor.bands * kTileLines; ++number) {
    lines[number] =
        factor.type == Type::E4M3 ? line_of<kE4M3>(tiles, number) : line_of<kE5M2>(tiles, number);
  }
}

/// Before it is rounded to its type.
double sum_of(const Line& a, const Line& b, float addend, float addend_scale) {
  float scale = addend_scale;
  double plain = addend;
  for (unsigned k = 0; k < kLength; ++k) {
    scale = std::max(scale, a.scales[k] * b.scales[k]);
    plain += a.values[k] * b.values[k];
  }
  if (!std::isfinite(plain) || scale == 0) {
    return std::isfinite(plain) ? 0 : plain;
  }
  const double units = power_of_two(kKeptBits) / scale;
  auto total = static_cast<int32_t>(addend * units);
  for (unsigned k = 0; k < kLength; ++k) {
    total += static_cast<int32_t>(a.values[k] * b.values[k] * units);
  }
  return total / units;
}

uint32_t add_to_single(const Line& a, const Line& b, uint32_t addend) {
  const auto value = std::bit_cast<float>(addend);
  const uint64_t bits =
      encode<kSingle>(sum_of(a, b, value, scale_of<kSingle>(value)), Rounding::Zero);
  constexpr int kDropped = kSingle.fraction_bits - kKeptBits;
  return kSingle.is_nan(bits) ? bits : bits >> kDropped << kDropped;
}

uint32_t add_to_half(const Line& a, const Line& b, uint16_t addend) {
  const auto value = static_cast<float>(value_of<kHalf>(addend));
  return encode<kHalf>(sum_of(a, b, value, scale_of<kHalf>(value)), Rounding::Nearest);
}

}  // namespace

void multiply_warpgroup_bytes(const MatrixProduct& product, const ProductRegisters& registers) {
  Lines rows;
  Lines columns;
  read_lines(product.first, registers.first, rows);
  read_lines(product.second, registers.second, columns);
  const auto word = [&](unsigned index, unsigned lane) {
    return static_cast<const uint32_t*>(registers.addend[index])[lane];
  };
  const auto set = [&](unsigned index, unsigned lane, uint32_t bits) {
    static_cast<uint32_t*>(registers.result[index])[lane] = bits;
  };
  for (unsigned tile = 0; tile < unsigned{product.first.bands} * product.second.bands; ++tile) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const Line& a = rows[tile / product.second.bands * kTileLines + lane / kLanesPerLine];
      const Line* b = &columns[tile % product.second.bands * kTileLines + lane % kLanesPerLine * 2];
      if (product.result_type == Type::F16) {
        const uint32_t pair = word(tile, lane);
        set(tile, lane,
            add_to_half(a, b[0], pair) | add_to_half(a, b[1], pair >> kHalf.width())
                                             << kHalf.width());
      } else {
        set(2 * tile, lane, add_to_single(a, b[0], word(2 * tile, lane)));
        set(2 * tile + 1, lane, add_to_single(a, b[1], word(2 * tile + 1, lane)));
      }
    }
  }
}

}  // namespace warpsim::numeric
