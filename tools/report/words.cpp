#include "tools/report/words.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace warpsim::report {

std::string grouped(uint64_t number) {
  constexpr size_t kGroup = 3;
  std::string digits = std::to_string(number);
  for (size_t end = digits.size(); end > kGroup; end -= kGroup) {
    digits.insert(end - kGroup, 1, ',');
  }
  return digits;
}

std::string counted(uint64_t number, std::string_view singular, std::string_view plural) {
  if (number == 1) {
    return fmt::format("1 {}", singular);
  }
  return plural.empty() ? fmt::format("{} {}s", grouped(number), singular)
                        : fmt::format("{} {}", grouped(number), plural);
}

std::string ratio(double part, double whole) {
  std::string text = fmt::format("{:.1f}", whole == 0 ? 0 : part / whole);
  if (text.ends_with(".0")) {
    text.resize(text.size() - 2);
  }
  return text;
}

std::string percent(double value) {
  const bool between = value > 0 && value < 100;
  return fmt::format("{:.0f}%", between ? std::clamp(std::round(value), 1.0, 99.0) : value);
}

std::string byte_size(uint64_t bytes) {
  constexpr double kStep = 1024;
  constexpr std::array kUnits = {"KiB", "MiB", "GiB", "TiB"};
  double size = static_cast<double>(bytes) / kStep;
  if (size < 1) {
    return counted(bytes, "byte");
  }
  size_t unit = 0;
  for (; size >= kStep && unit + 1 < kUnits.size(); ++unit) {
    size /= kStep;
  }
  return fmt::format("{} {}", ratio(size), kUnits[unit]);
}

std::string extent(const Dim3& dim) {
  if (dim.z != 1) {
    return position(dim);
  }
  return dim.y == 1 ? std::to_string(dim.x) : fmt::format("({}, {})", dim.x, dim.y);
}

std::string position(const Dim3& dim) { return fmt::format("({}, {}, {})", dim.x, dim.y, dim.z); }

}  // namespace warpsim::report
