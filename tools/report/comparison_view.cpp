// A comparison for a terminal: the verdict first, mismatches in full, and the rest folded.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "shared/profile/json.h"
#include "shared/text.h"
#include "tools/report/comparison_views.h"
#include "tools/report/table.h"
#include "tools/report/views.h"
#include "tools/report/words.h"

namespace warpsim::report {
namespace {

using analysis::Comparison;
using analysis::ComparisonKind;
using analysis::LaunchComparison;
using analysis::MetricComparison;
using analysis::Verdict;
using Launches = std::vector<const LaunchComparison*>;

constexpr size_t kIndent = 2;
/// Up to this many pairs are all shown in full.
constexpr size_t kFewLaunches = 3;
constexpr size_t kMostInFull = 8;
constexpr size_t kMostRows = 40;
constexpr size_t kMostNamed = 6;
constexpr size_t kNameColumns = 28;
constexpr size_t kLongestName = 160;
constexpr std::array kClasses = {MetricClass::Exact, MetricClass::PtxLevel, MetricClass::Estimate};

std::string launches_text(size_t count) { return counted_as(count, "launch", "launches"); }

std::string shape_text(const LaunchRecord& launch) {
  return fmt::format("<<<{}, {}>>>", extent_text(launch.shape.grid),
                     extent_text(launch.shape.block));
}

std::string card_text(const ProfiledDevice& device) {
  if (!device.name.empty()) {
    return device.name;
  }
  return device.compute_capability.empty()
             ? "an unnamed card"
             : "an unnamed card of compute capability " + device.compute_capability;
}

std::string value_text(Metric metric, const std::optional<double>& value) {
  if (!value) {
    return "-";
  }
  if (info_of(metric).unit == "%") {
    return fmt::format("{:.4g}%", *value);
  }
  constexpr double kLargestWhole = 0x1p63;
  // A count that an export gave in a scaled unit comes back with decimals that mean nothing.
  const double shown =
      info_of(metric).combination == Combination::Sum ? std::round(*value) : *value;
  const bool whole = shown >= 0 && shown < kLargestWhole && shown == std::floor(shown);
  return whole ? with_separators(static_cast<uint64_t>(shown)) : ratio(*value);
}

std::string difference_text(double percent) {
  constexpr double kSmallestShown = 0.05;
  if (!std::isfinite(percent)) {
    return "from 0";
  }
  if (percent != 0 && std::abs(percent) < kSmallestShown) {
    return fmt::format("{:+.1g}%", percent);
  }
  return percent == 0 ? "=" : fmt::format("{:+.1f}%", percent);
}

/// The first few, and how many more there are.
std::string some_of(std::vector<std::string> names) {
  if (names.size() > kMostNamed + 1) {
    const size_t more = names.size() - kMostNamed;
    names.resize(kMostNamed);
    names.push_back(fmt::format("{} more", with_separators(more)));
  }
  return listed(names, "and");
}

bool on_both_sides(const MetricComparison& row) { return row.verdict != Verdict::OneSided; }
bool is_zero(const MetricComparison& row) { return row.left == 0 && row.right == 0; }

/// One metric over several launches.
struct Tally {
  size_t launches = 0;
  size_t equal = 0;
  double left = 0;
  double right = 0;
  /// Of each launch.
  std::vector<double> differences_pct;

  void add(const MetricComparison& row) {
    ++launches;
    equal += row.verdict == Verdict::Equal ? 1 : 0;
    left += row.left.value_or(0);
    right += row.right.value_or(0);
    differences_pct.push_back(row.difference_pct);
  }
};

/// Of those that both sides have.
std::map<Metric, Tally> tally(const Launches& launches, std::optional<MetricClass> only = {}) {
  std::map<Metric, Tally> tallies;
  for (const LaunchComparison* launch : launches) {
    for (const MetricComparison& row : launch->metrics) {
      if (on_both_sides(row) && (!only || row.metric_class == only)) {
        tallies[row.metric].add(row);
      }
    }
  }
  return tallies;
}

/// "4,096 / 4,096": the sums of each side. Empty if they have none of the metrics in common.
std::string sums_cell(const std::map<Metric, Tally>& tallies, std::span<const Metric> metrics) {
  std::optional<double> left;
  std::optional<double> right;
  for (const Metric metric : metrics) {
    if (const auto found = tallies.find(metric); found != tallies.end()) {
      left = left.value_or(0) + found->second.left;
      right = right.value_or(0) + found->second.right;
    }
  }
  return left ? value_text(metrics[0], left) + " / " + value_text(metrics[0], right) : "";
}

/// Absent unless each of the launches finished and has the metric.
std::optional<double> total_of(const Profile& profile, const std::vector<size_t>& indices,
                               Metric metric) {
  double total = 0;
  for (const size_t index : indices) {
    const LaunchRecord& launch = profile.launches[index];
    const std::optional<double> value = launch.metrics.get(metric);
    if (!value || !launch.finished) {
      return std::nullopt;
    }
    total += *value;
  }
  return total;
}

class ComparisonView {
 public:
  ComparisonView(const Comparison& comparison, const Style& style, Folding folding)
      : comparison_(comparison),
        sides_(side_names(comparison)),
        unfolded_(folding == Folding::Unfolded || comparison.launches.size() <= kFewLaunches),
        page_(style) {
    for (const LaunchComparison& launch : comparison.launches) {
      all_.push_back(&launch);
    }
  }

  std::string render() {
    put_verdict();
    put_warnings();
    put_launches();
    put_left_over(comparison_.left, comparison_.only_left, sides_[0]);
    put_left_over(comparison_.right, comparison_.only_right, sides_[1]);
    put_left_over_totals();
    put_cautions();
    put_diagnostics();
    return page_.text();
  }

 private:
  bool is_prediction() const { return comparison_.kind == ComparisonKind::Prediction; }

  const LaunchRecord& record_of(const LaunchComparison& launch) const {
    return comparison_.left.launches[launch.left];
  }

  std::string verdict() const {
    const size_t mismatches = comparison_.mismatching_launches();
    if (all_.empty()) {
      return "No launch could be paired.";
    }
    if (!comparison_.compared_anything()) {
      return "The launches have no metric in common, so nothing was compared.";
    }
    if (mismatches != 0) {
      return fmt::format("{} in {} of {}.", is_prediction() ? "Mismatch" : "Changes",
                         with_separators(mismatches), launches_text(all_.size()));
    }
    size_t counts = 0;
    for (const auto& [metric, sums] : tally(all_, MetricClass::Exact)) {
      counts += sums.launches;
    }
    if (counts == 0) {
      return fmt::format("No exact metric to compare in {}.", launches_text(all_.size()));
    }
    return fmt::format("{} in {}, with {} compared.",
                       is_prediction() ? "No mismatch" : "No exact count changed",
                       launches_text(all_.size()), counted(counts, "exact value"));
  }

  void put_verdict() {
    const bool good = comparison_.compared_anything() && comparison_.mismatching_launches() == 0;
    page_.prose(0, kIndent, {{"warpsim: ", Ink::Bold}, {verdict(), good ? Ink::Bold : Ink::Error}});
    const auto origin = [&](const Profile& profile, const std::string& side) {
      const char* source = profile.source == ProfileSource::Simulated ? "simulated" : "measured";
      return fmt::format("{}{} on {}", is_prediction() ? "" : side + ": ", source,
                         card_text(profile.device));
    };
    page_.prose(kIndent,
                origin(comparison_.left, sides_[0]) + "; " + origin(comparison_.right, sides_[1]));
  }

  void warn(const std::string& text) {
    page_.prose(kIndent, 2 * kIndent, {{"warning: ", Ink::Warning}, {text}});
  }

  void put_warnings() {
    if (comparison_.cards_differ()) {
      warn(fmt::format("{} Registers, occupancy, caches and time may differ for that alone.{}",
                       is_prediction() ? "The simulated preset is not the measured card."
                                       : "The two profiles are of different cards.",
                       is_prediction() ? " --gpu NAME chooses the preset." : ""));
    }
    if (!comparison_.compared_anything()) {
      return;
    }
    const size_t most =
        std::max(comparison_.left.launches.size(), comparison_.right.launches.size());
    if (all_.size() < most) {
      warn(fmt::format("Only {} of {} could be paired. This says nothing about the others.",
                       with_separators(all_.size()), launches_text(most)));
    }
    if (const size_t cut = std::ranges::count(all_, false, &LaunchComparison::finished)) {
      warn(fmt::format("The counts of {} that did not finish are left out.", launches_text(cut)));
    }
    for (const Metric metric : comparison_.idle_tolerances) {
      warn(fmt::format(
          "The tolerance for {} has no effect: {}.", info_of(metric).name,
          tally(all_).contains(metric) ? "the metric is exact" : "no launch has it on both sides"));
    }
    warn_of_few_metrics();
  }

  void warn_of_few_metrics() {
    std::vector<std::string> names;
    for (const auto& [metric, sums] : tally(all_)) {
      if (info_of(metric).metric_class != MetricClass::Exact) {
        continue;
      }
      if (!analysis::needs_no_execution(metric)) {
        return;
      }
      names.emplace_back(info_of(metric).name);
    }
    warn(fmt::format(
        "Little was compared: no request, sector or bank conflict is counted on both sides{}.{}",
        names.empty() ? "" : ", only " + listed(names, "and"),
        comparison_.right.source == ProfileSource::Measured
            ? " `warpsim metrics --ncu` prints the command that collects them."
            : ""));
  }

  void put_launches() {
    if (!comparison_.compared_anything()) {
      return;
    }
    Launches mismatching;
    Launches agreeing;
    for (const LaunchComparison* launch : all_) {
      (launch->mismatches() ? mismatching : agreeing).push_back(launch);
    }
    if (unfolded_) {
      std::ranges::for_each(mismatching, [&](auto* launch) { put_in_full(*launch); });
      std::ranges::for_each(agreeing, [&](auto* launch) { put_in_full(*launch); });
      return;
    }
    const auto rest = mismatching.begin() + std::min(mismatching.size(), kMostInFull);
    std::for_each(mismatching.begin(), rest, [&](auto* launch) { put_in_full(*launch); });
    put_folded(is_prediction() ? "Further mismatches" : "Further changes",
               {rest, mismatching.end()});
    put_folded(is_prediction() ? "Without a mismatch" : "Exact counts unchanged", agreeing);
    put_excused(agreeing);
    put_spread(MetricClass::PtxLevel, "PTX-level counts");
    put_spread(MetricClass::Estimate, "Estimates");
  }

  std::string remark_on(const MetricComparison& row) const {
    const bool exact = row.metric_class == MetricClass::Exact;
    if (row.verdict == Verdict::Mismatch) {
      return fmt::format("{}{}", is_prediction() ? "MISMATCH" : "CHANGED",
                         exact ? "" : ", past tolerance");
    }
    if (row.verdict == Verdict::Within) {
      return exact ? fmt::format("within {}%", analysis::kAtomicSectorTolerancePct)
                   : "within tolerance";
    }
    return std::string(row.reason ? name_of(*row.reason) : "");
  }

  void put_in_full(const LaunchComparison& launch) {
    using enum CellKind;
    const LaunchRecord& record = record_of(launch);
    page_.gap();
    page_.prose(0, 2 * kIndent,
                {{shortened(record.kernel, kLongestName), Ink::Bold},
                 {fmt::format(" {}, launch {}", shape_text(record), launch.left)}});
    Table table({{"class"},
                 {"metric"},
                 {sides_[0], Number},
                 {sides_[1], Number},
                 {"difference", Number},
                 {""}});
    for (const MetricClass metric_class : kClasses) {
      std::string label(name_of(metric_class));
      for (const MetricComparison& row : launch.metrics) {
        // What a card did with its caches and its time is worth seeing by itself.
        const bool shown = on_both_sides(row) || metric_class == MetricClass::Estimate;
        if (row.metric_class == metric_class && shown && !is_zero(row)) {
          table.add({std::exchange(label, ""), std::string(info_of(row.metric).name),
                     value_text(row.metric, row.left), value_text(row.metric, row.right),
                     on_both_sides(row) ? difference_text(row.difference_pct) : "", remark_on(row)},
                    row.verdict == Verdict::Mismatch ? Ink::Error : Ink::Plain);
        }
      }
    }
    table.put(page_, kIndent);
    for (const CaveatReason reason : launch.reasons()) {
      page_.prose(kIndent, explanation_of(reason));
    }
    put_heaviest_line(launch);
  }

  /// For the first mismatch that a line is known for.
  void put_heaviest_line(const LaunchComparison& launch) {
    const Profile& profile = is_prediction() ? comparison_.left : comparison_.right;
    const LaunchRecord& record = profile.launches[is_prediction() ? launch.left : launch.right];
    for (const MetricComparison& row : launch.metrics) {
      const auto place = row.verdict == Verdict::Mismatch
                             ? analysis::heaviest_line(profile, record, row.metric)
                             : std::nullopt;
      if (place) {
        page_.prose(kIndent,
                    fmt::format("The line that adds most to {} ({}):", info_of(row.metric).name,
                                sides_[is_prediction() ? 0 : 1]));
        put_place(page_, *place, profile);
        return;
      }
    }
  }

  /// One row for each kernel, with the sums of its launches.
  void put_folded(std::string_view title, const Launches& launches) {
    using enum Metric;
    using enum CellKind;
    if (launches.empty()) {
      return;
    }
    std::vector<Launches> groups;
    std::map<std::string_view, size_t> places;
    for (const LaunchComparison* launch : launches) {
      const size_t place =
          places.try_emplace(record_of(*launch).kernel, groups.size()).first->second;
      groups.resize(places.size());
      groups[place].push_back(launch);
    }
    Table table({{"kernel"},
                 {"launches", Number},
                 {"requests", Number},
                 {"sectors", Number},
                 {"bank conflicts", Number},
                 {"registers", Number},
                 {""}});
    for (const Launches& group : std::span(groups).first(std::min(groups.size(), kMostRows))) {
      const auto sums = tally(group);
      const bool excused =
          std::ranges::any_of(group, [](auto* launch) { return !launch->reasons().empty(); });
      table.add(
          {shortened(record_of(*group.front()).kernel, kNameColumns), with_separators(group.size()),
           sums_cell(sums,
                     std::array{GlobalLoadRequests, GlobalStoreRequests, GlobalAtomicRequests}),
           sums_cell(sums, std::array{GlobalLoadSectors, GlobalStoreSectors, GlobalAtomicSectors}),
           sums_cell(sums, std::array{SharedConflictWavefronts}),
           sums_cell(tally({group.front()}), std::array{RegistersPerThread}),
           std::string(excused ? kPtxMark : "")});
    }
    page_.gap();
    page_.prose(0, kIndent,
                {{title, Ink::Bold}, {fmt::format(" ({} / {})", sides_[0], sides_[1])}});
    table.put(page_, kIndent);
    if (groups.size() > kMostRows) {
      page_.prose(kIndent,
                  fmt::format("And {}.", counted(groups.size() - kMostRows, "more kernel")));
    }
  }

  void put_excused(const Launches& launches) {
    std::map<CaveatReason, std::set<std::string>> kernels;
    for (const LaunchComparison* launch : launches) {
      for (const CaveatReason reason : launch->reasons()) {
        kernels[reason].insert(shortened(record_of(*launch).kernel, kNameColumns));
      }
    }
    for (const auto& [reason, names] : kernels) {
      page_.prose(kIndent, 2 * kIndent,
                  {{fmt::format("{} {}: ", kPtxMark, some_of({names.begin(), names.end()}))},
                   {explanation_of(reason)}});
    }
  }

  /// How the differences of a class that is not held to equality lie over the launches.
  void put_spread(MetricClass metric_class, std::string_view title) {
    using enum CellKind;
    Table table({{"metric"},
                 {"equal in", Number},
                 {"lowest", Number},
                 {"median", Number},
                 {"highest", Number}});
    for (auto& [metric, sums] : tally(all_, metric_class)) {
      std::vector<double>& differences = sums.differences_pct;
      std::ranges::sort(differences);
      if (sums.left != 0 || sums.right != 0) {
        table.add({std::string(info_of(metric).name),
                   fmt::format("{} of {}", sums.equal, sums.launches),
                   difference_text(differences.front()),
                   difference_text(differences[differences.size() / 2]),
                   difference_text(differences.back())});
      }
    }
    if (!table.empty()) {
      page_.gap();
      page_.prose(0, kIndent, {{title, Ink::Bold}, {" (difference in a launch)"}});
      table.put(page_, kIndent);
    }
  }

  void put_left_over(const Profile& profile, const std::vector<size_t>& indices,
                     const std::string& side) {
    std::vector<std::string> names;
    std::map<std::string, size_t> counts;
    for (const size_t index : indices) {
      const LaunchRecord& launch = profile.launches[index];
      const std::string name = shortened(launch.kernel, kLongestName) + " " + shape_text(launch);
      if (++counts[name] == 1) {
        names.push_back(name);
      }
    }
    if (names.empty()) {
      return;
    }
    page_.gap();
    page_.prose(
        0, kIndent,
        {{"Only " + side, Ink::Bold},
         {fmt::format(" ({} left over, which is no mismatch)", launches_text(indices.size()))}});
    const size_t shown = std::min(names.size(), kMostRows);
    for (const std::string& name : std::span(names).first(shown)) {
      page_.line(kIndent, {{name}, {counts[name] > 1 ? ", " + launches_text(counts[name]) : ""}});
    }
    if (shown < names.size()) {
      page_.prose(kIndent, fmt::format("And {} more, which --json and --csv list.",
                                       with_separators(names.size() - shown)));
    }
  }

  /// An optimization often renames or reshapes a kernel, and its author still wants the numbers.
  void put_left_over_totals() {
    using enum CellKind;
    if (is_prediction() || comparison_.only_left.empty() || comparison_.only_right.empty()) {
      return;
    }
    Table table({{"metric"}, {sides_[0], Number}, {sides_[1], Number}, {"difference", Number}});
    for (const MetricInfo& info : kMetrics) {
      const auto before = total_of(comparison_.left, comparison_.only_left, info.metric);
      const auto after = total_of(comparison_.right, comparison_.only_right, info.metric);
      if (info.combination == Combination::Sum && before && after &&
          (*before != 0 || *after != 0)) {
        table.add({std::string(info.name), value_text(info.metric, before),
                   value_text(info.metric, after),
                   difference_text(analysis::difference_pct(*after, *before))});
      }
    }
    if (!table.empty()) {
      page_.gap();
      page_.prose(0, kIndent, {{"Totals of the launches left over", Ink::Bold}, {" (not judged)"}});
      table.put(page_, kIndent);
    }
  }

  void caution(std::string_view text) { page_.prose(0, text, Ink::Faint); }

  void put_cautions() {
    page_.gap();
    if (comparison_.left.launches.empty() || comparison_.right.launches.empty()) {
      page_.prose(0,
                  "One side has no launch: its program made none, or --kernel, --launch-skip or "
                  "--launch-count chose none.");
    } else if (all_.empty()) {
      page_.prose(0,
                  "Launches pair if they have the same kernel, grid and block. Were both runs of "
                  "the same program, with the same arguments?");
    }
    if (!comparison_.compared_anything()) {
      return;
    }
    put_missing_metrics();
    if (is_prediction()) {
      caution(
          fmt::format("Exact counts must be equal, and atomic sectors within {}%. A difference is "
                      "in percent of the measured value.",
                      analysis::kAtomicSectorTolerancePct));
    }
    if (is_prediction() && !tally(all_, MetricClass::PtxLevel).empty()) {
      caution(
          "PTX-level counts are taken before ptxas turns short branches into predicates, merges "
          "shared loads, fuses multiplies with adds and spills registers. PTX has from a third to "
          "1.7 times the machine's instructions. Like estimates, these fail only against a "
          "--tolerance.");
    }
    if (is_prediction() && tally(all_)[Metric::SharedConflictWavefronts].left != 0) {
      caution(
          "Bank conflicts are the wavefronts beyond the ideal. Nsight's l1tex__data_bank_conflicts "
          "counters include other stalls and vary from run to run, so they are not used.");
    }
    if (!unfolded_) {
      caution("--show all gives every launch in full, as do --csv FILE and --json FILE.");
    }
  }

  void put_missing_metrics() {
    std::set<Metric> missing;
    for (const LaunchComparison* launch : all_) {
      for (const MetricComparison& row : launch->metrics) {
        if (!on_both_sides(row) && row.metric_class == MetricClass::Exact) {
          missing.insert(row.metric);
        }
      }
    }
    std::vector<std::string> names;
    names.reserve(missing.size());
    for (const Metric metric : missing) {
      names.emplace_back(info_of(metric).name);
    }
    if (!names.empty()) {
      page_.prose(0,
                  fmt::format("Not compared where one side lacks them: {}.", listed(names, "and")));
    }
  }

  void put_diagnostics() {
    for (const Profile* profile : {&comparison_.left, &comparison_.right}) {
      report::put_diagnostics(page_, profile->findings, *profile);
      report::put_diagnostics(page_, profile->failures, *profile);
    }
  }

  const Comparison& comparison_;
  const std::array<std::string, 2> sides_;
  const bool unfolded_;
  Launches all_;
  Page page_;
};

}  // namespace

std::array<std::string, 2> side_names(const Comparison& comparison) {
  if (comparison.kind == ComparisonKind::Prediction) {
    return {"simulated", "measured"};
  }
  return {"before", "after"};
}

std::string_view explanation_of(CaveatReason reason) {
  constexpr std::array kSentences = {
      "A loop is polling memory that other threads write, so its rounds depend on timing, and the "
      "counts of its accesses are PTX-level.",
      "Lanes go to different depths of a recursion, and ptxas decides where they meet again, so "
      "the counts of the accesses from there on are PTX-level.",
      "The machine code may retry shared atomics in a loop or combine their lanes, so bank "
      "conflicts are PTX-level.",
      "All lanes of an atomic have one address, and ptxas may merge them into one operation, so "
      "its sectors are PTX-level.",
      "Lanes leave an unrolled loop at different rounds. ptxas may unroll it again, which groups "
      "them into other requests, so the counts of its accesses are PTX-level."};
  return kSentences[static_cast<size_t>(reason)];
}

std::string render_comparison(const Comparison& comparison, const Style& style, Folding folding) {
  return ComparisonView(comparison, style, folding).render();
}

}  // namespace warpsim::report
