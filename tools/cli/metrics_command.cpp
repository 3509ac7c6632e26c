// warpsim metrics: the glossary.
#include <fmt/core.h>
#include <unistd.h>

#include "shared/text.h"
#include "tools/cli/commands.h"
#include "tools/report/terminal.h"

namespace warpsim::cli {
namespace {

constexpr const char* kIntroduction =
    R"(Says what each metric means, how far it can be held against hardware, and its name in Nsight Compute.

Usage: warpsim metrics [NAME...]

A NAME may be part of one, such as "shared", or Nsight Compute's.
)";

std::vector<Metric> metrics_called(const std::string& word) {
  const std::string name = lower_case(word);
  if (const std::optional<Metric> metric = metric_named(name)) {
    return {*metric};
  }
  std::vector<Metric> found;
  std::vector<std::string> names;
  for (const MetricInfo& info : kMetrics) {
    names.emplace_back(info.name);
    if (info.name.find(name) != std::string_view::npos || info.nsight == word) {
      found.push_back(info.metric);
    }
  }
  if (found.empty()) {
    const std::string guess = did_you_mean(word, names);
    throw Error(DiagnosticKind::Usage, fmt::format("There is no metric {}.", word),
                guess.empty() ? "`warpsim metrics` lists them all." : guess);
  }
  return found;
}

}  // namespace

int metrics_command(Words words) {
  std::vector<Metric> metrics;
  const auto take_name = [&](Words& rest) {
    if (!rest.front().starts_with('-')) {
      const std::vector<Metric> named = metrics_called(rest.front());
      metrics.insert(metrics.end(), named.begin(), named.end());
      rest = rest.subspan(1);
    }
  };
  if (OptionSet(kIntroduction).parse(words, {take_name})) {
    fmt::print("{}", report::render_glossary(report::Style::of(STDOUT_FILENO), metrics));
  }
  return 0;
}

}  // namespace warpsim::cli
