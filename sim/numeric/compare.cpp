// Comparisons, tests of a number's class, and selection by sign.
#include "sim/numeric/compare.h"

#include "sim/numeric/float.h"

namespace warpsim::numeric {
namespace {

/// The outcome of a comparison for each of its two results: for one number, it and its opposite,
/// and for a packed pair, the low half's and the high half's.
using Outcomes = std::pair<bool, bool>;

template <typename T>
Outcomes compare_integers(const Instruction& instruction, const LaneSources& sources) {
  const bool outcome =
      holds(instruction.compare, static_cast<T>(sources[0]) <=> static_cast<T>(sources[1]));
  return {outcome, !outcome};
}

template <Format F, unsigned Elements>
Outcomes compare_floats(const Instruction& instruction, const LaneSources& sources) {
  const auto element = [&](unsigned shift) {
    return holds(instruction.compare, read<F>(instruction, sources[0] >> shift) <=>
                                          read<F>(instruction, sources[1] >> shift));
  };
  const bool low = element(0);
  return {low, Elements == 2 ? element(16) : !low};
}

uint64_t combine(Combine how, bool outcome, uint64_t predicate) {
  const uint64_t bit = outcome ? 1 : 0;
  switch (how) {
    case Combine::And:
      return bit & predicate;
    case Combine::Or:
      return bit | predicate;
    case Combine::Xor:
      return bit ^ predicate;
    default:
      return bit;
  }
}

template <auto Compare>
LaneResults set_predicates(const Instruction& instruction, const LaneSources& sources) {
  const auto [first, second] = Compare(instruction, sources);
  return {combine(instruction.combine, first, sources[2]),
          combine(instruction.combine, second, sources[2])};
}

/// What `set` writes for "true" into a result, or into one half of it.
uint64_t truth(Type type, unsigned width) {
  switch (type) {
    case Type::F16:
    case Type::F16x2:
      return kHalf.one();
    case Type::BF16:
    case Type::BF16x2:
      return kBfloat16.one();
    case Type::F32:
      return kSingle.one();
    default:
      return zero_extend(~uint64_t{0}, width);
  }
}

template <auto Compare, unsigned Elements>
LaneResults set_number(const Instruction& instruction, const LaneSources& sources) {
  const auto [low, high] = set_predicates<Compare>(instruction, sources);
  const uint64_t mark = truth(instruction.type, isa::bits_of(instruction.type) / Elements);
  return {low * mark | (Elements == 2 ? high * mark << 16 : 0)};
}

template <auto Compare, unsigned Elements = 1>
LaneFunction set_or_setp(Opcode opcode) {
  return opcode == Opcode::Set ? set_number<Compare, Elements> : set_predicates<Compare>;
}

LaneFunction comparison_function(const Instruction& instruction, Type compared) {
  const Opcode opcode = instruction.opcode;
  if (instruction.compare == isa::Compare::None) {
    return nullptr;
  }
  if (isa::is_integer(compared)) {
    return for_integer_type(
        compared, [&]<typename T>(T) { return set_or_setp<compare_integers<T>>(opcode); });
  }
  return for_float_type(compared, [&]<Format F, unsigned N>(Shape<F, N>) {
    return set_or_setp<compare_floats<F, N>, N>(opcode);
  });
}

template <Format F>
LaneFunction class_function(Opcode opcode) {
  switch (opcode) {
    case Opcode::IsFinite:
      return lane<bool>([](uint64_t a) { return F.is_finite(a); });
    case Opcode::IsInfinite:
      return lane<bool>([](uint64_t a) { return F.magnitude(a) == F.infinity(); });
    case Opcode::IsNumber:
      return lane<bool>([](uint64_t a) { return !F.is_nan(a); });
    case Opcode::IsNan:
      return lane<bool>([](uint64_t a) { return F.is_nan(a); });
    case Opcode::IsNormal:  // Zero counts as normal in PTX.
      return lane<bool>([](uint64_t a) { return F.is_finite(a) && !F.is_subnormal(a); });
    case Opcode::IsSubnormal:
      return lane<bool>([](uint64_t a) { return F.is_subnormal(a); });
    default:
      return nullptr;
  }
}

LaneResults select_by_sign(const Instruction& instruction, const LaneSources& sources) {
  const bool first = instruction.source_type == Type::F32
                         ? read<kSingle>(instruction, sources[2]) >= 0
                         : static_cast<int32_t>(sources[2]) >= 0;
  return {zero_extend(sources[first ? 0 : 1], isa::bits_of(instruction.type))};
}

}  // namespace

LaneFunction compare_function(const Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::Setp:
      return comparison_function(instruction, instruction.type);
    case Opcode::Set:
      return comparison_function(instruction, instruction.source_type);
    case Opcode::Slct:
      return select_by_sign;
    default:
      return instruction.type == Type::F64 ? class_function<kDouble>(instruction.opcode)
                                           : class_function<kSingle>(instruction.opcode);
  }
}

}  // namespace warpsim::numeric
