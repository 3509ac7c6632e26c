// The video instructions, which work on pieces of words: on one, or on several at once.
#include <cstdlib>

#include "sim/numeric/compare.h"
#include "sim/numeric/family.h"
#include "sim/numeric/integer.h"

namespace warpsim::numeric {
namespace {

constexpr unsigned kWordBits = 32;

int64_t add(const Instruction&, int64_t a, int64_t b) { return a + b; }
int64_t subtract(const Instruction&, int64_t a, int64_t b) { return a - b; }
/// Halves are rounded away from zero.
int64_t average(const Instruction&, int64_t a, int64_t b) { return (a + b) - (a + b) / 2; }
int64_t distance(const Instruction&, int64_t a, int64_t b) { return std::abs(a - b); }
int64_t minimum(const Instruction&, int64_t a, int64_t b) { return std::min(a, b); }
int64_t maximum(const Instruction&, int64_t a, int64_t b) { return std::max(a, b); }
int64_t compare(const Instruction& instruction, int64_t a, int64_t b) {
  return holds(instruction.compare, a <=> b) ? 1 : 0;
}

unsigned shift_count(const Instruction& instruction, int64_t count) {
  return instruction.has(Flag::Wrap) ? count & (kWordBits - 1)
                                     : std::clamp<int64_t>(count, 0, kWordBits);
}
int64_t shift_left(const Instruction& instruction, int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) << shift_count(instruction, b));
}
int64_t shift_right(const Instruction& instruction, int64_t a, int64_t b) {
  return a >> shift_count(instruction, b);
}

/// `source` is 0 or 1.
bool is_signed_source(const Instruction& instruction, size_t source) {
  const std::array types = {instruction.type, instruction.source_type, instruction.third_type};
  return isa::is_signed(types[source + (instruction.third_type != Type::None ? 1 : 0)]);
}

int64_t piece_of(uint64_t bits, unsigned width, unsigned index, bool is_signed) {
  return static_cast<int64_t>(integer_value(bits >> (width * index % 64), width, is_signed));
}

int64_t scalar_source(const Instruction& instruction, const LaneSources& sources, size_t source) {
  const isa::Selector selector = instruction.selectors[1 + source];
  return piece_of(sources[source], selector.bits != 0 ? selector.bits : kWordBits,
                  selector.piece(0), is_signed_source(instruction, source));
}

uint64_t with_piece(uint64_t word, unsigned width, unsigned index, uint64_t value) {
  const unsigned shift = width * index % kWordBits;
  const uint64_t mask = zero_extend(~uint64_t{0}, width) << shift;
  return zero_extend((word & ~mask) | ((value << shift) & mask), kWordBits);
}

/// The result is combined with the third source, or put into a piece of it. Today's GPUs have no
/// such instructions, and what ptxas puts in their place departs from the manual where 32 bits do
/// not hold the result. This follows ptxas.
template <auto Operation>
LaneResults scalar(const Instruction& instruction, const LaneSources& sources) {
  const Opcode opcode = instruction.opcode;
  const isa::Selector target = instruction.selectors[0];
  const unsigned width = target.bits != 0 ? target.bits : kWordBits;
  const bool is_signed = isa::is_signed(instruction.type);
  const bool adds = opcode == Opcode::VAdd || opcode == Opcode::VSub;
  const bool shifts = opcode == Opcode::VShl || opcode == Opcode::VShr;
  int64_t value = Operation(instruction, scalar_source(instruction, sources, 0),
                            scalar_source(instruction, sources, 1));
  if (instruction.has(Flag::Sat)) {
    const bool has_no_ceiling =
        !is_signed && width == kWordBits && (adds || opcode == Opcode::VAbsDiff);
    value = has_no_ceiling
                ? std::max<int64_t>(value, 0)
                : static_cast<int64_t>(saturate(shifts ? sign_extend(value, kWordBits + 2) : value,
                                                width, is_signed));
  }
  if (adds || (shifts && instruction.has(Flag::Sat))) {
    value = sign_extend(value, kWordBits);
  }
  const int64_t other = piece_of(sources[2], kWordBits, 0, is_signed);
  const bool is_less =
      is_signed ? value < other : static_cast<uint64_t>(value) < static_cast<uint64_t>(other);
  if (instruction.combine == Combine::Add) {
    value = static_cast<int64_t>(static_cast<uint64_t>(value) + other);
  } else if (instruction.combine != Combine::None &&
             is_less != (instruction.combine == Combine::Min)) {
    value = other;
  }
  return {with_piece(sources[2], width, target.piece(0), value)};
}

/// ptxas takes every whole word as signed here.
LaneResults multiply_add(const Instruction& instruction, const LaneSources& sources) {
  const auto negated = [&](size_t source) {
    return source < instruction.sources.size() && instruction.sources[source].negated;
  };
  const auto factor = [&](size_t source) {
    return sign_extend(scalar_source(instruction, sources, source), kWordBits);
  };
  const bool negates_product = negated(0) != negated(1);
  const bool is_signed = is_signed_source(instruction, 0) || is_signed_source(instruction, 1) ||
                         negates_product || negated(2);
  const int64_t product = factor(0) * factor(1);
  const int64_t addend = sign_extend(sources[2], kWordBits);
  int64_t value = (negates_product ? -product : product) + (negated(2) ? -addend : addend) +
                  (instruction.has(Flag::PlusOne) ? 1 : 0);
  const unsigned shift = instruction.has(Flag::Shift7)    ? 7
                         : instruction.has(Flag::Shift15) ? 15
                                                          : 0;
  value = is_signed ? value >> shift : static_cast<int64_t>(static_cast<uint64_t>(value) >> shift);
  return {zero_extend(instruction.has(Flag::Sat) ? saturate(value, kWordBits, is_signed) : value,
                      kWordBits)};
}

bool writes_piece(isa::Selector mask, unsigned piece) {
  bool named = mask.bits == 0;
  for (unsigned index = 0; index < mask.count; ++index) {
    named |= mask.piece(index) == piece;
  }
  return named;
}

/// The results replace pieces of the third source, or under .add are summed onto it.
template <unsigned Count, auto Operation>
LaneResults piecewise(const Instruction& instruction, const LaneSources& sources) {
  constexpr unsigned kPiece = kWordBits / Count;
  const uint64_t both = zero_extend(sources[0], kWordBits) | sources[1] << kWordBits;
  uint64_t packed = sources[2];
  uint64_t sum = sources[2];
  for (unsigned index = 0; index < Count; ++index) {
    const auto source = [&](unsigned which) {
      const isa::Selector selector = instruction.selectors[1 + which];
      return piece_of(both, kPiece,
                      selector.bits != 0 ? selector.piece(index) : which * Count + index,
                      is_signed_source(instruction, which));
    };
    Int128 value = Operation(instruction, source(0), source(1));
    if (instruction.has(Flag::Sat)) {
      value = saturate(value, kPiece, isa::is_signed(instruction.type));
    }
    if (writes_piece(instruction.selectors[0], index)) {
      packed = with_piece(packed, kPiece, index, value);
      sum += value;
    }
  }
  return {zero_extend(instruction.combine == Combine::Add ? sum : packed, kWordBits)};
}

}  // namespace

LaneFunction video_function(const Instruction& instruction) {
  const Combine combine = instruction.combine;
  const bool chooses =
      instruction.opcode <= Opcode::VSet && (combine == Combine::Min || combine == Combine::Max);
  if (combine != Combine::None && combine != Combine::Add && !chooses) {
    return nullptr;
  }
  // clang-format off
  switch (instruction.opcode) {
    case Opcode::VAdd: return scalar<add>;
    case Opcode::VSub: return scalar<subtract>;
    case Opcode::VAbsDiff: return scalar<distance>;
    case Opcode::VMin: return scalar<minimum>;
    case Opcode::VMax: return scalar<maximum>;
    case Opcode::VShl: return scalar<shift_left>;
    case Opcode::VShr: return scalar<shift_right>;
    case Opcode::VSet: return scalar<compare>;
    case Opcode::VMad: return multiply_add;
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
