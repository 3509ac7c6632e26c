#include "tools/learn/results.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "shared/text.h"
#include "tools/learn/excerpt.h"
#include "tools/learn/judge.h"

namespace warpsim::learn {
namespace {

/// A quantity that is no metric. It is asked only of a profile with a launch.
struct Fact {
  std::string_view name;
  double (*value)(const Profile&);
};

template <DiagnosticKind kKind>
double findings_of(const Profile& run) {
  return static_cast<double>(std::ranges::count(run.findings, kKind, &Diagnostic::kind));
}

constexpr auto kFacts = std::to_array<Fact>({
    {"races", findings_of<DiagnosticKind::Race>},
    {"out_of_bounds", findings_of<DiagnosticKind::OutOfBounds>},
    {"unset_reads", findings_of<DiagnosticKind::UnsetRead>},
    {"blocks", [](const Profile& run) -> double { return run.launches[0].shape.grid.volume(); }},
    {"threads_per_block",
     [](const Profile& run) -> double { return run.launches[0].shape.block.volume(); }},
    {"blocks_per_sm",
     [](const Profile& run) {
       const std::optional<Residency>& residency = run.launches[0].residency;
       return residency ? residency->blocks_per_sm : double{NAN};
     }},
});

std::optional<double> quantity_of(const Lesson& lesson, const Profile& run, std::string_view name) {
  if (const auto let = lesson.lets.find(name); let != lesson.lets.end()) {
    return let->second.evaluate(
        [&](std::string_view part) { return quantity_of(lesson, run, part); });
  }
  if (const std::optional<Metric> metric = metric_named(name)) {
    Metrics metrics;
    for (const LaunchRecord& launch : run.launches) {
      metrics.combine(launch.metrics);
    }
    return metrics.get(*metric);
  }
  const auto* const fact = std::ranges::find(kFacts, name, &Fact::name);
  return fact == kFacts.end() || run.launches.empty() ? std::nullopt
                                                      : std::optional(fact->value(run));
}

std::string values_text(const Results& results, const Expression& condition) {
  std::vector<std::string> parts;
  for (const std::string& name : condition.names()) {
    const double value = results.value_of(Expression(name));
    parts.push_back(std::isnan(value) ? name + " has no value"
                                      : fmt::format("{} is {:.10g}", name, value));
  }
  return parts.empty() ? "" : fmt::format("Here {}.", listed(parts, "and"));
}

}  // namespace

std::vector<std::string> quantities_of(const Lesson& lesson) {
  std::vector<std::string> names;
  names.reserve(kMetrics.size() + kFacts.size() + lesson.lets.size());
  for (const MetricInfo& metric : kMetrics) {
    names.emplace_back(metric.name);
  }
  for (const Fact& fact : kFacts) {
    names.emplace_back(fact.name);
  }
  for (const auto& let : lesson.lets) {
    names.push_back(let.first);
  }
  return names;
}

double Results::value_of(const Expression& expression) const {
  return expression.evaluate([&](std::string_view name) {
    const size_t dot = name.find('.');
    const auto run = profiles.find(name.substr(0, dot));
    return run == profiles.end() ? std::nullopt
                                 : quantity_of(lesson, run->second, name.substr(dot + 1));
  });
}

std::vector<Diagnostic> Results::broken_claims() const {
  std::vector<Diagnostic> broken;
  const auto add = [&](const SourceLocation& origin, const std::string& claim, std::string facts) {
    broken.push_back(
        {.cause = fmt::format("The lesson claims {}, which is not so on {}.", claim, gpu_name),
         .remedy = std::move(facts),
         .location = origin});
  };
  for (const Claim& claim : lesson.claims) {
    if (value_of(claim.condition) != 1) {
      add(claim.origin, claim.condition.text(), values_text(*this, claim.condition));
    }
  }
  for (const SameResults& same : lesson.same_results) {
    const Profile& reference = profiles.at(same.reference);
    const auto wrong = wrong_results(profiles.at(same.run), reference);
    if (!wrong.empty() || !has_results(reference)) {
      add(same.origin, fmt::format("that {} has the results of {}", same.run, same.reference),
          wrong.empty() ? fmt::format("{} changes no buffer.", same.reference)
                        : fmt::format("They differ in {}.", wrong.front().buffer->name));
    }
  }
  for (const Passage& passage : lesson.passages) {
    if (passage.kind == PassageKind::Ptx &&
        instructions_with(profiles.at(passage.text), passage.lines).empty()) {
      add(passage.origin,
          fmt::format("that the PTX of {} has {}", passage.text, listed(passage.lines, "or")), "");
    }
  }
  return broken;
}

Profile Results::joined() const {
  Profile all;
  for (const Run& run : lesson.runs) {
    Profile profile = profiles.at(run.name);
    // Launches of one kernel and shape would be added up, and a lesson is about their differences.
    const auto rename = [&](auto& named) {
      named.kernel += fmt::format(" ({})", run.name);
      named.mangled_name += fmt::format(".{}", run.name);
    };
    std::ranges::for_each(profile.launches, rename);
    std::ranges::for_each(profile.details, rename);
    all.device = profile.device;
    std::ranges::move(profile.launches, std::back_inserter(all.launches));
    std::ranges::move(profile.details, std::back_inserter(all.details));
    all.sources.merge(profile.sources);
    for (Diagnostic& finding : profile.findings) {
      all.add(std::move(finding));
    }
  }
  return all;
}

}  // namespace warpsim::learn
