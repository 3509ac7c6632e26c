#include "tools/import/formula.h"

#include <cmath>
#include <limits>
#include <string>

#include "shared/text.h"

namespace warpsim::import {
namespace {

std::string_view take_token(std::string_view& rest) {
  const std::string_view token = rest.substr(0, std::max<size_t>(rest.find_first_of(" +-*/()"), 1));
  rest = trimmed(rest.substr(token.size()));
  return token;
}

bool is_counter(std::string_view token) { return !token.empty() && token.front() >= 'a'; }

/// A missing counter is NaN, which every operation passes on.
class Evaluator {
 public:
  Evaluator(std::string_view formula, const CounterValues& values)
      : rest_(formula), values_(values) {}

  Quantity result() {
    const double value = sum();
    return {value, rounded_};
  }

 private:
  double sum() {
    double value = product();
    while (rest_.starts_with('+') || rest_.starts_with('-')) {
      const bool adds = take_token(rest_) == "+";
      value += adds ? product() : -product();
    }
    return value;
  }

  double product() {
    double value = factor();
    while (rest_.starts_with('*') || rest_.starts_with('/')) {
      const bool multiplies = take_token(rest_) == "*";
      value = multiplies ? value * factor() : value / factor();
    }
    return value;
  }

  double factor() {
    constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();
    const std::string_view token = take_token(rest_);
    if (token == "(") {
      const double value = sum();
      take_token(rest_);
      return value;
    }
    if (!is_counter(token)) {
      return token.empty() ? kMissing : std::stod(std::string(token));
    }
    const Quantity counter = values_(token).value_or(Quantity{kMissing});
    rounded_ = rounded_ || counter.rounded;
    return counter.value;
  }

  std::string_view rest_;
  const CounterValues& values_;
  bool rounded_ = false;
};

}  // namespace

std::vector<std::string_view> counters_in(std::string_view formula) {
  std::vector<std::string_view> names;
  while (!formula.empty()) {
    if (const std::string_view token = take_token(formula); is_counter(token)) {
      names.push_back(token);
    }
  }
  return names;
}

std::optional<Quantity> evaluate(std::string_view formula, const CounterValues& values) {
  const Quantity result = Evaluator(formula, values).result();
  return std::isfinite(result.value) ? std::optional(result) : std::nullopt;
}

}  // namespace warpsim::import
