// Double-precision arithmetic that rounds. The host does it; only the NaNs are a GPU's own.
#include <cfenv>
#include <initializer_list>

#include "sim/numeric/float.h"

namespace warpsim::numeric {
namespace {

int host_mode(Rounding rounding) {
  if (rounding == Rounding::Zero) {
    return FE_TOWARDZERO;
  }
  return rounding == Rounding::Down ? FE_DOWNWARD : FE_UPWARD;
}

/// No wider type is at hand to round from, so these rare forms switch the host's mode. The volatile
/// accesses keep the compiler from moving the operation out from between the switches.
template <typename Operation>
double directed(Rounding rounding, double a, double b, double c) {
  const volatile double first = a;
  const volatile double second = b;
  const volatile double third = c;
  std::fesetround(host_mode(rounding));
  const volatile double result = Operation{}(first, second, third);
  std::fesetround(FE_TONEAREST);
  return result;
}

/// A NaN result is the first NaN among the sources listed in `Precedence`, made quiet.
template <size_t... Precedence, typename Operation>
LaneFunction on_host(Operation /*operation*/) {
  return [](const Instruction& instruction, const LaneSources& sources) -> LaneResults {
    const double a = value_of<kDouble>(sources[0]);
    const double b = value_of<kDouble>(sources[1]);
    const double c = value_of<kDouble>(sources[2]);
    const double result = is_nearest(instruction.rounding)
                              ? Operation{}(a, b, c)
                              : directed<Operation>(instruction.rounding, a, b, c);
    if (!std::isnan(result)) {
      return {std::bit_cast<uint64_t>(result)};
    }
    for (const uint64_t source : {sources[Precedence]...}) {
      if (kDouble.is_nan(source)) {
        return {source | kDouble.quiet_bit()};
      }
    }
    return {kInvalidDouble};
  };
}

}  // namespace

LaneFunction double_function(const Instruction& instruction) {
  if (instruction.type != Type::F64) {
    return nullptr;
  }
  switch (instruction.opcode) {
    case Opcode::Add:
      return on_host<1, 0>([](double a, double b, double) { return a + b; });
    case Opcode::Sub:
      return on_host<1, 0>([](double a, double b, double) { return a - b; });
    case Opcode::Mul:
      return on_host<1, 0>([](double a, double b, double) { return a * b; });
    case Opcode::Fma:
      return on_host<1, 2, 0>([](double a, double b, double c) { return std::fma(a, b, c); });
    case Opcode::Div:
      return on_host<0, 1>([](double a, double b, double) { return a / b; });
    case Opcode::Rcp:
      return on_host<0>([](double a, double, double) { return 1 / a; });
    case Opcode::Sqrt:
      return on_host<0>([](double a, double, double) { return square_root(a); });
    default:
      return nullptr;
  }
}

}  // namespace warpsim::numeric
