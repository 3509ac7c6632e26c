#include "sim/lower/legality.h"

#include <algorithm>

namespace warpsim::lower {
namespace {

using isa::Combine;
using isa::Flag;
using isa::Opcode;
using isa::Order;
using isa::Rounding;
using isa::Space;
using enum isa::Type;

template <class T, class... Choices>
bool is_any(T value, Choices... choices) {
  return ((value == choices) || ...);
}

bool implies(bool condition, bool consequence) { return !condition || consequence; }

bool is_half(isa::Type type) { return is_any(type, F16, F16x2); }
bool is_bfloat(isa::Type type) { return is_any(type, BF16, BF16x2); }
bool is_whole(isa::Type type) { return isa::is_integer(type) || is_any(type, U16x2, S16x2); }
bool is_bits(isa::Type type) { return is_any(type, B16, B32, B64); }
bool can_flush(isa::Type type) { return type == F32 || is_half(type); }

class Form {
 public:
  Form(const isa::Instruction& instruction, std::span<const std::string_view> words)
      : it_(instruction), type_(instruction.type), words_(words) {}

  bool is_legal() const {
    switch (it_.unit()) {
      case isa::Unit::Arithmetic:
      case isa::Unit::Special:
        return it_.is_video() ? video() : arithmetic();
      case isa::Unit::Memory:
        return is_any(it_.opcode, Opcode::Load, Opcode::Store) ? access() : atomic();
      case isa::Unit::Matrix:
        return matrix();
      default:
        return other();
    }
  }

 private:
  bool has(Flag flag) const { return it_.has(flag); }
  template <class... Words>
  bool names(Words... wanted) const {
    return std::ranges::any_of(words_, [&](auto word) { return is_any(word, wanted...); });
  }
  bool rounds() const { return it_.rounding != Rounding::Unspecified; }
  /// One of .rn, .rz, .rm and .rp.
  bool rounds_fraction() const {
    return rounds() && it_.rounding != Rounding::NearestAway && !has(Flag::ToInteger);
  }
  bool has_scope() const { return it_.scope != isa::Scope::Unspecified; }

  bool arithmetic() const {
    switch (it_.opcode) {
      case Opcode::Add:
      case Opcode::Sub:
      case Opcode::Mul:
      case Opcode::Abs:
      case Opcode::Neg:
        return sum_or_product();
      case Opcode::Fma:
        return sum_or_product() && rounds() && implies(names("mad"), is_any(type_, F32, F64)) &&
               implies(has(Flag::Relu), !has(Flag::Sat) && !is_any(type_, F32, F64));
      case Opcode::MadHi:
      case Opcode::Mad24Hi:
        return sum_or_product();
      case Opcode::Min:
      case Opcode::Max:
        return sum_or_product() && implies(has(Flag::Relu), is_any(type_, S32, S16x2)) &&
               (has(Flag::XorSign) == has(Flag::Abs) || (has(Flag::Abs) && type_ == F32)) &&
               implies(has(Flag::NaN) || has(Flag::Abs), can_flush(type_) || is_bfloat(type_));
      case Opcode::Setp:
        return comparison(type_);
      case Opcode::Set:
        return comparison(it_.source_type) && result_of_set();
      case Opcode::Cvt:
        return conversion();
      case Opcode::CvtPack:
        return (isa::bits_of(type_) == 16) == (it_.third_type == None);
      case Opcode::ShfLeft:
      case Opcode::ShfRight:
      case Opcode::Bmsk:
      case Opcode::Szext:
        return has(Flag::Clamp) != has(Flag::Wrap);
      default:
        return implies(it_.opcode == Opcode::Div || it_.unit() == isa::Unit::Special, function());
    }
  }

  bool sum_or_product() const {
    const bool may_round =
        is_any(type_, F32, F64) ? rounds_fraction() : !is_whole(type_) && names("rn");
    return implies(rounds(), may_round) && implies(has(Flag::Ftz), can_flush(type_)) &&
           implies(has(Flag::Sat), can_flush(type_) || type_ == S32);
  }

  /// Quotients, roots, logarithms and their like.
  bool function() const {
    if (is_whole(type_)) {
      return !rounds() && it_.flags.empty();
    }
    if (int{rounds()} + int{has(Flag::Approx)} + int{has(Flag::Full)} != 1 ||
        rounds() != rounds_fraction()) {
      return false;
    }
    if (type_ == F64) {
      return it_.opcode == Opcode::Rsqrt ||
             (it_.opcode == Opcode::Rcp ? rounds() || has(Flag::Ftz) : rounds() && !has(Flag::Ftz));
    }
    return implies(it_.opcode == Opcode::Ex2 && type_ != F32, has(Flag::Ftz) == is_bfloat(type_));
  }

  bool comparison(isa::Type compared) const {
    using enum isa::Compare;
    const bool is_unsigned = is_any(compared, U16, U32, U64);
    return it_.compare != None && implies(is_bits(compared), is_any(it_.compare, Eq, Ne)) &&
           implies(is_whole(compared), it_.compare <= Ge) &&
           implies(names("lo", "ls", "hi", "hs"), is_unsigned) &&
           implies(has(Flag::Ftz), can_flush(compared)) && it_.combine <= Combine::Xor;
  }

  bool result_of_set() const {
    const isa::Type from = it_.source_type;
    const bool is_pair = is_any(from, F16x2, BF16x2);
    switch (type_) {
      case U16:
      case S16:
        return is_any(from, F16, BF16);
      case F32:
        return !is_half(from) && !is_bfloat(from);
      case F16:
        return !is_pair && from != BF16;
      case BF16:
        return !is_pair && !has(Flag::Ftz);
      default:
        return isa::is_integer(type_) || from == type_;
    }
  }

  bool conversion() const {
    const isa::Type from = it_.source_type;
    const bool clamps = has(Flag::Relu) || has(Flag::SatFinite);
    const bool is_scalar = (isa::is_integer(type_) || isa::is_float(type_)) && type_ != TF32 &&
                           (isa::is_integer(from) || isa::is_float(from));
    if (clamps || !is_scalar) {
      return !has(Flag::Ftz) && !has(Flag::Sat) && !has(Flag::ToInteger) && narrow_conversion();
    }
    const bool has_bfloat = type_ == BF16 || from == BF16;
    if (!implies(has(Flag::Ftz), type_ == F32 || from == F32) ||
        (has_bfloat && (has(Flag::Sat) || isa::bits_of(type_) == 8 || isa::bits_of(from) == 8))) {
      return false;
    }
    if (isa::is_integer(type_) && isa::is_integer(from)) {
      const bool fits = isa::is_signed(type_) == isa::is_signed(from)
                            ? isa::bits_of(type_) >= isa::bits_of(from)
                            : isa::is_signed(type_) && isa::bits_of(type_) > isa::bits_of(from);
      return !rounds() && !(fits && has(Flag::Sat));
    }
    if (isa::is_integer(type_) || type_ == from) {
      return has(Flag::ToInteger) || (type_ == from && !rounds());
    }
    if (isa::is_integer(from) || isa::bits_of(type_) < isa::bits_of(from)) {
      return rounds_fraction();
    }
    return implies(rounds(), has_bfloat && rounds_fraction());
  }

  /// The conversions for tensor cores, which alone have .relu and .satfinite.
  bool narrow_conversion() const {
    const isa::Type from = it_.source_type;
    if (is_any(type_, E4M3x2, E5M2x2)) {
      return is_any(from, F32, F16x2) && names("rn") && has(Flag::SatFinite);
    }
    if (is_any(from, E4M3x2, E5M2x2)) {
      return type_ == F16x2 && names("rn") && !has(Flag::SatFinite);
    }
    return from == F32 && (type_ == TF32 || is_half(type_) || is_bfloat(type_)) &&
           (names("rn", "rz") || (type_ == TF32 && names("rna") && !has(Flag::Relu)));
  }

  bool video() const {
    if (is_any(it_.opcode, Opcode::VShl, Opcode::VShr) &&
        (has(Flag::Clamp) == has(Flag::Wrap) || it_.third_type != U32)) {
      return false;
    }
    if (is_any(it_.opcode, Opcode::VSet, Opcode::VSet2, Opcode::VSet4) &&
        !names("eq", "ne", "lt", "le", "gt", "ge")) {
      return false;
    }
    if (it_.opcode >= Opcode::VAdd2) {
      return it_.combine == Combine::None || (it_.combine == Combine::Add && !has(Flag::Sat));
    }
    return is_any(it_.combine, Combine::None, Combine::Add, Combine::Min, Combine::Max) &&
           !(has(Flag::Shift7) && has(Flag::Shift15));
  }

  bool access() const {
    const Order ordering = it_.opcode == Opcode::Load ? Order::Acquire : Order::Release;
    const bool is_atomic = is_any(it_.order, Order::Relaxed, ordering);
    constexpr unsigned kWidestBytes = 32;
    return (is_atomic || it_.order <= Order::Volatile) && is_atomic == has_scope() &&
           implies(has(Flag::NonCoherent), it_.space == Space::Global) &&
           it_.elements * isa::bytes_of(type_) <= kWidestBytes;
  }

  bool atomic() const {
    const bool is_short = is_half(type_) || is_bfloat(type_);
    const bool is_vector = names("v2", "v4", "v8");
    const bool returns = it_.opcode == Opcode::Atomic;
    constexpr unsigned kWidestBytes = 16;
    if (!is_any(it_.space, Space::Generic, Space::Global, Space::Shared) ||
        !(is_any(it_.order, Order::Relaxed, Order::Release) ||
          (returns && is_any(it_.order, Order::Acquire, Order::AcqRel))) ||
        has(Flag::NoFtz) != is_short || it_.elements * isa::bytes_of(type_) > kWidestBytes ||
        (is_vector && (it_.space == Space::Shared || !(is_short || type_ == F32)))) {
      return false;
    }
    switch (it_.combine) {
      case Combine::Cas:
        return returns && is_bits(type_);
      case Combine::Exch:
        return returns && is_any(type_, B32, B64);
      case Combine::And:
      case Combine::Or:
      case Combine::Xor:
        return is_any(type_, B32, B64) && it_.elements == 1;
      case Combine::Add:
        return !is_bits(type_) && type_ != S64;
      case Combine::Min:
      case Combine::Max:
        return is_any(type_, U32, S32, U64, S64) || (is_short && is_vector);
      case Combine::Inc:
      case Combine::Dec:
        return type_ == U32;
      default:
        return false;
    }
  }

  bool matrix() const {
    if (it_.opcode == Opcode::WarpgroupMma) {
      return warpgroup_product();
    }
    if (!is_any(it_.opcode, Opcode::Wmma, Opcode::Mma)) {
      return is_any(it_.space, Space::Generic, Space::Global, Space::Shared);
    }
    const bool is_binary = it_.source_type == B1;
    const bool has_any_layout = it_.opcode == Opcode::Wmma && isa::bits_of(it_.source_type) >= 8;
    return implies(rounds(), type_ == F64 && rounds_fraction()) &&
           implies(has(Flag::SatFinite), type_ == S32 && !is_binary) &&
           has(Flag::Popc) == is_binary &&
           (is_binary ? is_any(it_.combine, Combine::And, Combine::Xor)
                      : it_.combine == Combine::None) &&
           (has_any_layout || (!has(Flag::ColumnMajor) && has(Flag::ColumnMajorB)));
  }

  bool warpgroup_product() const {
    constexpr unsigned kRows = 64;
    constexpr unsigned kMostColumns = 256;
    constexpr unsigned kLineBits = 256;
    const bool is_binary = it_.source_type == B1;
    return it_.shape.m == kRows && it_.shape.n % 8 == 0 && it_.shape.n <= kMostColumns &&
           it_.shape.k * isa::bits_of(it_.source_type) == kLineBits &&
           implies(has(Flag::SatFinite), type_ == S32 && !is_binary) &&
           has(Flag::Popc) == is_binary &&
           it_.combine == (is_binary ? Combine::And : Combine::None);
  }

  bool reduces() const { return it_.combine >= Combine::And && it_.combine <= Combine::Dec; }

  bool other() const {
    switch (it_.opcode) {
      case Opcode::Slct:
        return implies(has(Flag::Ftz), it_.source_type == F32);
      case Opcode::Fence:
        return has_scope() && it_.order >= Order::Acquire;
      case Opcode::ToGeneric:
      case Opcode::FromGeneric:
      case Opcode::IsSpace:
        return it_.space != Space::Generic;
      case Opcode::Redux:
        return type_ == B32 ? is_any(it_.combine, Combine::And, Combine::Or, Combine::Xor)
                            : is_any(it_.combine, Combine::Add, Combine::Min, Combine::Max);
      case Opcode::BarrierReduce:
        return type_ == U32 ? it_.combine == Combine::Popc
                            : is_any(it_.combine, Combine::And, Combine::Or);
      case Opcode::ClusterArrive:
        return is_any(it_.order, Order::Weak, Order::Relaxed, Order::Release);
      case Opcode::ClusterWait:
        return is_any(it_.order, Order::Weak, Order::Acquire);
      case Opcode::AsyncStore:
        return is_any(it_.space, Space::Generic, Space::Shared) && it_.order == Order::Weak &&
               it_.elements <= 4;
      case Opcode::AsyncReduce:
        return is_any(it_.space, Space::Generic, Space::Shared) && reduces();
      case Opcode::BulkReduce:
      case Opcode::BulkReduceToBlock:
        return reduces();
      case Opcode::TensorLoad:
      case Opcode::TensorPrefetch:
        return it_.dimensions != 0;
      case Opcode::TensorStore:
        return it_.dimensions != 0 && (names("reduce") ? reduces() : it_.combine == Combine::None);
      case Opcode::MapReplace:
        return it_.map_field != isa::MapField::None;
      case Opcode::SurfaceLoad:
      case Opcode::SurfaceStore:
        return it_.geometry < isa::Geometry::Cube &&
               int{has(Flag::Trap)} + int{has(Flag::Clamp)} + int{has(Flag::Zero)} == 1;
      default:
        return implies(it_.unit() == isa::Unit::Barrier, it_.scope <= isa::Scope::Block) &&
               implies(it_.geometry >= isa::Geometry::Cube, it_.source_type == F32);
    }
  }

  const isa::Instruction& it_;
  const isa::Type type_;
  const std::span<const std::string_view> words_;
};

}  // namespace

bool is_legal(const isa::Instruction& instruction, std::span<const std::string_view> words) {
  return Form(instruction, words).is_legal();
}

}  // namespace warpsim::lower
