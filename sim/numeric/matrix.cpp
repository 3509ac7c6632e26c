#include "sim/numeric/matrix.h"

#include <array>
#include <cstring>

#include "sim/numeric/lane_function.h"
#include "sim/numeric/warpgroup_bytes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/numeric/matrix.cpp"
#include <hwy/foreach_target.h>

#include "sim/numeric/matrix_floats-inl.h"
#include "sim/numeric/matrix_planes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace warpsim::numeric::HWY_NAMESPACE {
namespace {

// Integers. Each word of a plane has two elements of 16 bits.

/// Every line has a multiple of so many planes.
constexpr unsigned kIntegerPlanes = 2;
using IntegerPlanes = std::array<Plane, kMostTiles * kShortBits>;

/// Bits that are to be compared become 1 and -1.
template <Side kSide>
HWY_INLINE void unpack_integers(const MatrixProduct& product, Factor factor,
                                const void* const* registers, Plane* planes) {
  const int bits = isa::bits_of(factor.type);
  const bool extends = isa::is_signed(factor.type) || product.counts_differences;
  const Shorts kept = splat<int16_t>(extends ? -1 : (1 << bits) - 1);
  const Shorts set = splat<int16_t>(product.counts_differences ? 1 : 0);
  const int below_top = kShortBits - bits;
  for (unsigned tile = 0, count = factor.bands * product.depth; tile < count; ++tile) {
    const Plane words = load_factor<kSide>(registers[tile]);
    for (int shift = 0; shift <= below_top; shift += bits, ++planes) {
#pragma GCC unroll 8
      for (unsigned vector = 0; vector < kPlaneVectors; ++vector) {
        const Shorts on_top = as<int16_t>(words[vector] << shift);
        (*planes)[vector] = as<uint32_t>(((on_top >> below_top) & kept) | set);
      }
    }
  }
}

struct AddIntegerProducts {
  SumPlanes& totals;
  bool continues;

  HWY_INLINE Ints start(size_t index) const {
    return continues ? as<int32_t>(totals[index]) : Ints{};
  }
  static HWY_INLINE void add(Ints& total, Words a, Words b) { total += pair_products(a, b); }
  HWY_INLINE void finish(size_t index, Ints total) const { totals[index] = as<uint32_t>(total); }
};

HWY_INLINE Words saturated_sum(Words a, Words b) {
  const Words sum = a + b;
  const Words limit = (a >> 31) + INT32_MAX;
  return as<int32_t>((a ^ sum) & (b ^ sum)) < 0 ? limit : sum;
}

void multiply_integers(const MatrixProduct& product, const ProductRegisters& registers) {
  IntegerPlanes first;
  IntegerPlanes second;
  unpack_integers<Side::First>(product, product.first, registers.first, first.data());
  unpack_integers<Side::Second>(product, product.second, registers.second, second.data());
  const unsigned planes = product.depth * kShortBits / isa::bits_of(product.first.type);
  SumPlanes sums;
  for (unsigned plane = 0; plane < planes; plane += kIntegerPlanes) {
    contract<kIntegerPlanes>(product, {&first[plane], &second[plane], planes},
                             AddIntegerProducts{sums, plane != 0});
  }
  const uint32_t length = planes * 2 * kLanesPerLine;
  for (unsigned plane = 0, count = sum_planes_of(product); plane < count; ++plane) {
#pragma GCC unroll 8
    for (unsigned vector = 0; vector < kPlaneVectors; ++vector) {
      Words& sum = sums[plane * kPlaneVectors + vector];
      const Words total = product.counts_differences ? (length - sum) >> 1 : sum;
      const Words addend = load<uint32_t>(registers.addend[plane], vector);
      sum = product.saturates ? saturated_sum(addend, total) : addend + total;
    }
  }
  store_sums(product, sums, registers.result);
}

// Doubles: a chain of fused multiply-adds, each rounded as the instruction says.

using Doubles = Vectors<double, kWarpSize>;

/// The registers that one register of a sum is made from.
struct DoubleChain {
  const void* const* first;
  const void* const* second;
  const void* addend;
};

/// Gets every rounding and every NaN right.
HWY_NOINLINE void chain_by_lane(const MatrixProduct& product, const DoubleChain& chain,
                                unsigned element, void* result) {
  const isa::Instruction fma{
      .opcode = isa::Opcode::Fma, .type = Type::F64, .rounding = product.rounding};
  const LaneFunction add_product = lane_function(fma);
  Lanes<uint64_t> totals;
  std::memcpy(totals.data(), chain.addend, sizeof totals);
  for (unsigned k = 0; k < product.depth * kLanesPerLine; ++k) {
    const auto* first = static_cast<const uint64_t*>(chain.first[k / kLanesPerLine]);
    const auto* second = static_cast<const uint64_t*>(chain.second[k / kLanesPerLine]);
    const unsigned step = k % kLanesPerLine;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const uint64_t a = first[first_lane<0>(lane) + step];
      const uint64_t b = second[second_lane<0, 0>(lane) + element * kLanesPerLine + step];
      totals[lane] = add_product(fma, {a, b, totals[lane]}).first;
    }
  }
  std::memcpy(result, totals.data(), sizeof totals);
}

template <unsigned kStep, unsigned kElement>
HWY_INLINE void add_double_step(const Doubles& first, const Doubles& second, Doubles& totals) {
  const Doubles a = permuted<first_lane<kStep>>(first);
  const Doubles b = permuted<second_lane<kStep, kElement>>(second);
#pragma GCC unroll 16
  for (unsigned vector = 0; vector < kWarpSize / kWidth<double>; ++vector) {
    totals[vector] = fused(a[vector], b[vector], totals[vector]);
  }
}

template <unsigned kElement>
HWY_INLINE void run_chain(const MatrixProduct& product, const DoubleChain& chain, Doubles& result) {
  Doubles totals = load_all<double, kWarpSize>(chain.addend);
  for (unsigned tile = 0; tile < product.depth; ++tile) {
    const Doubles first = load_all<double, kWarpSize>(chain.first[tile]);
    const Doubles second = load_all<double, kWarpSize>(chain.second[tile]);
    add_double_step<0, kElement>(first, second, totals);
    add_double_step<1, kElement>(first, second, totals);
    add_double_step<2, kElement>(first, second, totals);
    add_double_step<3, kElement>(first, second, totals);
  }
  store_all(totals, &result);
  Vector<double> sum = totals[0];
#pragma GCC unroll 16
  for (unsigned vector = 1; vector < kWarpSize / kWidth<double>; ++vector) {
    sum += totals[vector];
  }
  if (!isa::is_nearest(product.rounding) || any(is_nan(sum))) [[unlikely]] {
    chain_by_lane(product, chain, kElement, &result);
  }
}

void multiply_doubles(const MatrixProduct& product, const ProductRegisters& registers) {
  std::array<Doubles, kMostRegisters> results;
  unsigned count = 0;
  for (unsigned band = 0; band < product.first.bands; ++band) {
    for (unsigned column = 0; column < product.second.bands; ++column, count += kSumRun) {
      const void* const* first = registers.first + band * product.depth;
      const void* const* second = registers.second + column * product.depth;
      run_chain<0>(product, {first, second, registers.addend[count]}, results[count]);
      run_chain<1>(product, {first, second, registers.addend[count + 1]}, results[count + 1]);
    }
  }
  for (unsigned index = 0; index < count; ++index) {
    store_all(load_all<double, kWarpSize>(&results[index]), registers.result[index]);
  }
}

}  // namespace

MatrixFunction choose_product(const MatrixProduct& product) {
  if (product.result_type == Type::F64) {
    return multiply_doubles;
  }
  if (product.result_type == Type::S32) {
    return multiply_integers;
  }
  const unsigned planes = float_planes_of(product);
  const bool is_tf32 = product.first.type == Type::TF32;
  if (planes == 1 || (is_tf32 && product.adds_single_tiles)) {
    return multiply_floats<1>;
  }
  return planes == 2 || is_tf32 ? multiply_floats<2> : multiply_floats<kMostBlockPlanes>;
}

}  // namespace warpsim::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpsim::numeric {

HWY_EXPORT(choose_product);

namespace {

using isa::Type;

/// What a factor of this type is summed in, if not in halves.
Type sum_type_of(Type factor) {
  if (factor == Type::F64) {
    return Type::F64;
  }
  return isa::is_float(factor) || factor == Type::E4M3 || factor == Type::E5M2 ? Type::F32
                                                                               : Type::S32;
}

}  // namespace

MatrixFunction matrix_function(const MatrixProduct& product) {
  const Type a = product.first.type;
  const Type b = product.second.type;
  const auto suits = [&](Type sum) {
    return (sum == Type::F16 ? Type::F32 : sum) == sum_type_of(a);
  };
  const bool fits = isa::bits_of(a) == isa::bits_of(b) && sum_type_of(a) == sum_type_of(b) &&
                    suits(product.addend_type) && suits(product.result_type);
  if (fits && product.is_of_warpgroup && (a == Type::E4M3 || a == Type::E5M2)) {
    return multiply_warpgroup_bytes;
  }
  return fits ? HWY_DYNAMIC_DISPATCH(choose_product)(product) : nullptr;
}

}  // namespace warpsim::numeric
#endif
