// What the lanes of a request loaded or stored, in as few words as its runs allow.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "tools/terminal/trace_view.h"

namespace warpsim::terminal {
namespace {

/// A shorter run of equal steps is more likely chance than a rule.
constexpr size_t kShortestProgression = 4;

struct LaneValue {
  unsigned lane;
  uint64_t bits;
};

using Values = std::span<const LaneValue>;

/// As integers, such floats would all be beyond 500 million.
bool is_everyday_float(ElementType floating, uint64_t bits) {
  constexpr double kSmallest = 1e-18;
  constexpr double kLargest = 1e18;
  const double size = std::abs(element_value(floating, bits));
  return size > kSmallest && size < kLargest;
}

/// The floating type of the same width, for an integer type that has one.
std::optional<ElementType> floating_for(ElementType type) {
  if (type == ElementType::I32 || type == ElementType::U32) {
    return ElementType::F32;
  }
  if (type == ElementType::I64 || type == ElementType::U64) {
    return ElementType::F64;
  }
  return std::nullopt;
}

/// Mere bits are taken for floats if each is 0 or a float of an everyday size.
ElementType type_to_show(const TraceRequest& request, Values values) {
  const ElementType floating = floating_for(request.type).value_or(ElementType::F32);
  const auto is_everyday = [&](const LaneValue& value) {
    return value.bits == 0 || is_everyday_float(floating, value.bits);
  };
  return request.untyped && std::all_of(values.begin(), values.end(), is_everyday) ? floating
                                                                                   : request.type;
}

/// Compilers store a float constant as an integer, and nothing tells which the source meant.
std::string other_reading(const TraceRequest& request, ElementType shown, uint64_t bits) {
  const std::optional<ElementType> floating = floating_for(shown);
  return request.operation == MemoryOperation::Store && floating &&
                 is_everyday_float(*floating, bits)
             ? fmt::format(" (as a float, {})", element_text(*floating, bits))
             : "";
}

/// How many of the first values lie equal steps apart.
size_t progression_in(Values values, ElementType type) {
  const auto steps_agree = [&](size_t at) {
    if (type == ElementType::I64 || type == ElementType::U64) {
      return values[at].bits - values[at - 1].bits == values[1].bits - values[0].bits;
    }
    const auto number = [&](size_t index) { return element_value(type, values[index].bits); };
    const double step = number(1) - number(0);
    return step != 0 && std::isfinite(step) && number(at) - number(at - 1) == step;
  };
  size_t length = 1;
  while (length < values.size() && steps_agree(length)) {
    ++length;
  }
  return length;
}

size_t repeats_in(Values values) {
  return std::find_if(values.begin(), values.end(),
                      [&](const LaneValue& value) { return value.bits != values[0].bits; }) -
         values.begin();
}

}  // namespace

std::string lane_values(const TraceRequest& request, std::span<const uint64_t> values,
                        unsigned element) {
  std::vector<LaneValue> all;
  all.reserve(kWarpSize);
  for (const unsigned lane : request.lanes) {
    all.push_back({lane, values[all.size() * request.elements + element]});
  }
  const ElementType type = type_to_show(request, all);
  const auto number = [&](const LaneValue& value) { return element_text(type, value.bits); };
  const bool all_agree = !all.empty() && repeats_in(all) == all.size();
  const std::string aside = all_agree ? other_reading(request, type, all.front().bits) : "";
  if (all.size() > 1 && all_agree) {
    return number(all.front()) + aside + " in each lane";
  }

  std::string text;
  for (Values rest = all; !rest.empty();) {
    const size_t repeats = repeats_in(rest);
    const size_t progression = repeats == 1 ? progression_in(rest, type) : 0;
    const Values run = rest.first(progression >= kShortestProgression ? progression : repeats);
    text += fmt::format("{}[{}", text.empty() ? "" : " ", run.front().lane);
    if (run.size() > 1) {
      text += fmt::format("-{}", run.back().lane);
    }
    text += fmt::format("]={}", number(run.front()));
    if (run.size() > repeats) {
      text += fmt::format(",{}..{}", number(run[1]), number(run.back()));
    }
    rest = rest.subspan(run.size());
  }
  return text + aside;
}

}  // namespace warpsim::terminal
