// Holds warpsim against what real GPUs printed and counted. A program joins in by having a
// recording: programs/X.cu with X.txt or X.csv in a card's folder.
#include <cmath>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "shared/files.h"
#include "shared/text.h"
#include "tests/support/catch.h"
#include "tests/support/end_to_end.h"

namespace warpsim {
namespace {

constexpr const char* kRoot = WARPSIM_SOURCE_DIR "/tests/hardware/";

/// For sums that rest on approximate instructions or on the order of additions.
constexpr double kSumTolerance = 1e-4;
/// The rule for sectors of colliding atomics comes out 1.5% low.
constexpr double kAtomicSectorTolerance = 0.02;
/// Nsight Compute gives two decimals.
constexpr double kRounding = 0.01;
/// ptxas turns short branches into predicates, so utilization counted on PTX is only near.
constexpr double kUtilizationSlackPoints = 5;
constexpr double kIdleLanesBelowPercent = 95;

struct Recording {
  std::string gpu;
  std::string program;
  std::string path;

  std::string label() const { return program + " on " + gpu; }
  std::string source() const { return std::string(kRoot) + "programs/" + program + ".cu"; }
};

std::vector<Recording> recordings(const std::string& ending) {
  std::vector<Recording> found;
  for (const std::string gpu : {"h100", "h200"}) {
    for (const std::string& path : files_in(kRoot + gpu, ending)) {
      const size_t start = path.rfind('/') + 1;
      found.push_back({gpu, path.substr(start, path.size() - ending.size() - start), path});
    }
  }
  REQUIRE_FALSE(found.empty());
  return found;
}

/// One run serves all tests.
const test::Result& simulated(const Recording& recording, const test::Words& flags = {}) {
  static std::map<test::Words, test::Result> results;
  test::Words words = {"--gpu", recording.gpu, recording.source()};
  words.insert(words.end(), flags.begin(), flags.end());
  if (!results.contains(words)) {
    results.emplace(words, test::run(words));
  }
  const test::Result& result = results.at(words);
  INFO(result.errors);
  REQUIRE(result.status == 0);
  return result;
}

std::vector<std::string> split(const std::string& text, char separator) {
  std::istringstream stream(text);
  std::vector<std::string> parts;
  for (std::string part; std::getline(stream, part, separator);) {
    parts.push_back(part);
  }
  return parts;
}

/// "name = hash" must match to the letter, and "name ~ sum" nearly.
void check_line(const std::string& recorded, const std::string& printed) {
  const std::string nearly = " ~ ";
  const size_t sign = recorded.find(nearly);
  const size_t number = sign + nearly.size();
  if (sign == std::string::npos || !printed.starts_with(recorded.substr(0, number))) {
    CHECK(printed == recorded);
    return;
  }
  INFO(recorded);
  CHECK(std::stod(printed.substr(number)) ==
        Approx(std::stod(recorded.substr(number))).epsilon(kSumTolerance));
}

void check_outputs(const test::Words& flags) {
  for (const Recording& recording : recordings(".txt")) {
    DYNAMIC_SECTION(recording.label()) {
      const std::vector<std::string> recorded = split(read_file(recording.path), '\n');
      const std::vector<std::string> printed = split(simulated(recording, flags).output, '\n');
      CHECK(printed.size() == recorded.size());
      for (size_t i = 0; i < recorded.size() && i < printed.size(); ++i) {
        check_line(recorded[i], printed[i]);
      }
    }
  }
}

/// A launch as the GPU counted it, by column, beside the simulated one.
struct Pair {
  std::string label;
  std::map<std::string, std::string> row;
  Metrics metrics;

  double measured(const std::string& column) const { return std::stod(row.at(column)); }
  double counted(const std::string& metric) const {
    return metrics.get(metric_named(metric).value()).value_or(NAN);
  }
};

std::vector<Pair> paired_launches(const Recording& recording) {
  const std::vector<std::string> lines = split(read_file(recording.path), '\n');
  const std::vector<std::string> columns = split(lines.at(0), ',');
  const std::vector<LaunchRecord>& launches = simulated(recording).profile.launches;
  INFO(recording.label());
  REQUIRE(launches.size() == lines.size() - 1);

  std::vector<Pair> pairs(launches.size());
  for (size_t i = 0; i < launches.size(); ++i) {
    pairs[i].label = recording.label() + " #" + std::to_string(i) + " " + launches[i].kernel;
    pairs[i].metrics = launches[i].metrics;
    const std::vector<std::string> cells = split(lines[i + 1], ',');
    for (size_t column = 0; column < cells.size(); ++column) {
      pairs[i].row[columns.at(column)] = cells[column];
    }
  }
  return pairs;
}

/// The column "varies" names the groups of counters that the PTX does not fix.
std::vector<std::string> held_metrics(const std::string& varies) {
  std::vector<std::string> held = {"warps", "registers_per_thread", "theoretical_occupancy_pct"};
  if (varies.find("global") == std::string::npos) {
    held.insert(held.end(), {"global_load_requests", "global_load_sectors", "global_store_requests",
                             "global_store_sectors", "global_atomic_requests",
                             "global_atomic_sectors", "global_lines", "global_sectors_ideal"});
  }
  if (varies.find("shared") == std::string::npos) {
    held.emplace_back("shared_conflict_wavefronts");
  }
  return held;
}

struct Tally {
  int near = 0;
  int all = 0;

  void add(bool is_near) {
    near += is_near ? 1 : 0;
    ++all;
  }
  double share() const { return static_cast<double>(near) / all; }
};

TEST_CASE("programs print what the GPU printed") { check_outputs({}); }

TEST_CASE("programs built with -G print the same") { check_outputs({"-G"}); }

TEST_CASE("exact counters equal the GPU's") {
  for (const Recording& recording : recordings(".csv")) {
    for (const Pair& launch : paired_launches(recording)) {
      for (const std::string& metric : held_metrics(launch.row.at("varies"))) {
        INFO(launch.label << ": " << metric);
        const double tolerance = metric == "global_atomic_sectors" ? kAtomicSectorTolerance : 0;
        CHECK(launch.counted(metric) ==
              Approx(launch.measured(metric)).epsilon(tolerance).margin(kRounding));
      }
    }
  }
}

TEST_CASE("lane utilization is near the GPU's in most launches") {
  Tally every;
  Tally with_idle_lanes;
  std::ostringstream misses;
  for (const Recording& recording : recordings(".csv")) {
    for (const Pair& launch : paired_launches(recording)) {
      const double low = launch.measured("lanes_executing_pct");
      const double high = launch.measured("lanes_active_pct");
      const double counted = launch.counted("lane_utilization_pct");
      const bool is_near =
          counted >= low - kUtilizationSlackPoints && counted <= high + kUtilizationSlackPoints;
      every.add(is_near);
      if (high < kIdleLanesBelowPercent) {
        with_idle_lanes.add(is_near);
      }
      if (!is_near) {
        misses << launch.label << ": " << counted << ", not " << low << " to " << high << '\n';
      }
    }
  }
  INFO(misses.str());
  CHECK(every.share() >= 0.9);
  CHECK(with_idle_lanes.share() >= 0.7);
}

}  // namespace
}  // namespace warpsim
