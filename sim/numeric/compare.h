// The comparisons that instructions can name.
#pragma once

#include <compare>

#include "sim/isa/instruction.h"

namespace warpsim::numeric {

/// Whether two values that stand in `order` meet the comparison.
constexpr bool holds(isa::Compare compare, std::partial_ordering order) {
  using enum isa::Compare;
  const bool unordered = order == std::partial_ordering::unordered;
  // clang-format off
  switch (compare) {
    case Eq: return std::is_eq(order);
    case Ne: return !unordered && std::is_neq(order);
    case Lt: return std::is_lt(order);
    case Le: return std::is_lteq(order);
    case Gt: return std::is_gt(order);
    case Ge: return std::is_gteq(order);
    case Equ: return unordered || std::is_eq(order);
    case Neu: return std::is_neq(order);
    case Ltu: return !std::is_gteq(order);
    case Leu: return !std::is_gt(order);
    case Gtu: return !std::is_lteq(order);
    case Geu: return !std::is_lt(order);
    case Num: return !unordered;
    case Nan: return unordered;
    case None: return false;
  }
  // clang-format on
  return false;
}

}  // namespace warpsim::numeric
