#include "shared/profile/formula.h"

#include <cmath>
#include <limits>
#include <string>

#include "shared/text.h"

namespace warpsim {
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

  double sum() {
    double value = product();
    while (rest_.starts_with('+') || rest_.starts_with('-')) {
      const bool adds = take_token(rest_) == "+";
      value += adds ? product() : -product();
    }
    return value;
  }

 private:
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
    return values_(token).value_or(kMissing);
  }

  std::string_view rest_;
  const CounterValues& values_;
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

std::optional<double> evaluate(std::string_view formula, const CounterValues& values) {
  const double result = Evaluator(formula, values).sum();
  return std::isfinite(result) ? std::optional(result) : std::nullopt;
}

double scale_of(const MetricInfo& metric) {
  return metric.unit == "%" && metric.nsight.find('/') != std::string_view::npos ? 100 : 1;
}

}  // namespace warpsim
