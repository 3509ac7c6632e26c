// Lays out one kernel in full, or several as a table.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "shared/text.h"
#include "tools/analysis/selects.h"
#include "tools/report/advice_text.h"
#include "tools/report/views.h"
#include "tools/report/words.h"

namespace warpsim::report {
namespace {

using analysis::Advice;
using analysis::KernelSummary;

constexpr size_t kIndent = 2;
constexpr size_t kLabelColumns = 16;
constexpr size_t kMostAdvice = 3;
/// Templates give names that fill a screen.
constexpr size_t kLongestName = 160;

uint64_t count_of(const KernelSummary& summary, Metric metric) {
  return static_cast<uint64_t>(summary.metrics.get(metric).value_or(0));
}

std::string_view mark_of(const KernelSummary& summary, Metric metric) {
  return !summary.measured && info_of(metric).metric_class == MetricClass::PtxLevel ? kPtxMark : "";
}

std::string shape_of(const KernelSummary& summary) {
  const LaunchShape& shape = summary.shape;
  const std::string shared =
      shape.dynamic_shared_bytes == 0 ? "" : fmt::format(", {}", shape.dynamic_shared_bytes);
  return fmt::format("<<<{}, {}{}>>>", summary.grids_vary ? "various" : extent_text(shape.grid),
                     summary.blocks_vary ? "various" : extent_text(shape.block), shared);
}

std::string place_of(const SourceLocation& location) {
  return fmt::format("{}:{}", location.file.substr(location.file.rfind('/') + 1), location.line);
}

void put_row(Page& page, std::string_view label, const std::string& value) {
  page.prose(kIndent, kIndent + kLabelColumns, {{padded(label, kLabelColumns)}, {value}});
}

void put_title(Page& page, const KernelSummary& summary) {
  std::string rest = " " + shape_of(summary);
  if (summary.launches > 1) {
    rest += fmt::format(", {} together", counted_as(summary.launches, "launch", "launches"));
  }
  if (summary.launches_differ) {
    rest += ", not all alike";
  }
  if (summary.unfinished_launches != 0) {
    rest += summary.launches == 1 ? ", did not finish"
                                  : fmt::format(", of which {} did not finish",
                                                with_separators(summary.unfinished_launches));
  }
  page.prose(0, 2 * kIndent, {{shortened(summary.kernel, kLongestName), Ink::Bold}, {rest}});
}

void put_lanes(Page& page, const KernelSummary& summary) {
  const std::optional<double> busy = summary.metrics.get(Metric::LaneUtilizationPct);
  if (!busy) {
    return;
  }
  std::string text =
      fmt::format("{} of {}{}", percent(*busy),
                  counted(count_of(summary, Metric::WarpInstructions), "warp instruction"),
                  mark_of(summary, Metric::WarpInstructions));
  if (const uint64_t splits = count_of(summary, Metric::DivergentBranches); splits != 0) {
    text += fmt::format("; {} of {} split a warp", with_separators(splits),
                        counted_as(count_of(summary, Metric::Branches), "branch", "branches"));
  }
  put_row(page, "lanes busy", text);
}

struct TrafficRow {
  std::string_view label;
  MemorySpace space;
  MemoryOperation operation;
  Metric requests;
  Metric transactions;
  std::string_view unit;
};

constexpr auto kTrafficRows = [] {
  using enum Metric;
  using enum MemorySpace;
  using enum MemoryOperation;
  return std::to_array<TrafficRow>({
      {"global loads", Global, Load, GlobalLoadRequests, GlobalLoadSectors, "sector"},
      {"global stores", Global, Store, GlobalStoreRequests, GlobalStoreSectors, "sector"},
      {"global atomics", Global, Atomic, GlobalAtomicRequests, GlobalAtomicSectors, "sector"},
      {"shared loads", Shared, Load, SharedLoadRequests, SharedLoadWavefronts, "wavefront"},
      {"shared stores", Shared, Store, SharedStoreRequests, SharedStoreWavefronts, "wavefront"},
      {"shared atomics", Shared, Atomic, SharedAtomicRequests, SharedAtomicWavefronts, "wavefront"},
      {"local loads", Local, Load, LocalLoadRequests, LocalLoadSectors, "sector"},
      {"local stores", Local, Store, LocalStoreRequests, LocalStoreSectors, "sector"},
      {"constant loads", Constant, Load, ConstantLoadRequests, ConstantLoadAddresses, "turn"},
  });
}();

/// What the detail adds to a row's numbers: what would do, or why they are so low.
std::string verdict_on(const TrafficRow& row, const KernelSummary& summary) {
  Traffic all;
  uint64_t broadcasts = 0;
  for (const AccessCounts& access : summary.counts.accesses) {
    if (access.space != row.space || access.operation != row.operation) {
      continue;
    }
    for (const auto& [pattern, traffic, earliest] : access.patterns) {
      all += traffic;
      const bool shared_by_lanes =
          pattern.kind == PatternKind::SameAddress && traffic.lanes > traffic.requests;
      broadcasts += shared_by_lanes ? traffic.requests : 0;
    }
  }
  const auto requests = static_cast<double>(all.requests);
  const std::string ideal = ratio(static_cast<double>(all.ideal_transactions), requests);
  if (ideal != ratio(static_cast<double>(all.transactions), requests)) {
    return fmt::format(", where {} would do", ideal);
  }
  if (all.requests == 0 || all.excess() != 0) {
    return "";
  }
  if (row.space == MemorySpace::Global && row.operation == MemoryOperation::Load &&
      2 * broadcasts >= all.requests) {
    return fmt::format(", ideal ({} are broadcasts)",
                       percent(100 * static_cast<double>(broadcasts) / requests));
  }
  return ", ideal";
}

void put_traffic(Page& page, const KernelSummary& summary) {
  for (const TrafficRow& row : kTrafficRows) {
    const uint64_t requests = count_of(summary, row.requests);
    const uint64_t transactions = count_of(summary, row.transactions);
    if (requests != 0 && !summary.metrics.get(row.transactions)) {
      put_row(page, row.label, counted(requests, "request"));
    } else if (requests != 0) {
      put_row(page, row.label,
              fmt::format("{}, {}{}: {} a request{}", counted(requests, "request"),
                          counted(transactions, row.unit), mark_of(summary, row.transactions),
                          ratio(static_cast<double>(transactions), static_cast<double>(requests)),
                          verdict_on(row, summary)));
    }
  }
}

/// Without line detail, the rows above cannot say what would do, but the totals can.
void put_waste(Page& page, const KernelSummary& summary) {
  using enum Metric;
  if (!summary.counts.accesses.empty()) {
    return;
  }
  const uint64_t sectors = count_of(summary, GlobalLoadSectors) +
                           count_of(summary, GlobalStoreSectors) +
                           count_of(summary, GlobalAtomicSectors);
  if (const uint64_t ideal = count_of(summary, GlobalSectorsIdeal); ideal != 0 && ideal < sectors) {
    put_row(
        page, "global in all",
        fmt::format("{}, where {} would do", counted(sectors, "sector"), with_separators(ideal)));
  }
  if (const uint64_t wavefronts = count_of(summary, SharedWavefronts); wavefronts != 0) {
    std::string text = counted(wavefronts, "wavefront");
    if (summary.metrics.get(SharedConflictWavefronts)) {
      text += fmt::format(", {} of them for bank conflicts",
                          with_separators(count_of(summary, SharedConflictWavefronts)));
    }
    put_row(page, "shared in all", text);
  }
}

void put_duration(Page& page, const KernelSummary& summary) {
  if (const std::optional<double> total_ns = summary.metrics.get(Metric::DurationNs)) {
    const std::string each = duration(*total_ns / static_cast<double>(summary.launches));
    put_row(
        page, "duration",
        summary.launches == 1 ? each : fmt::format("{}: {} a launch", duration(*total_ns), each));
  }
}

void put_caches(Page& page, const KernelSummary& summary) {
  using enum Metric;
  const auto has = [&](Metric metric) { return summary.metrics.get(metric).has_value(); };
  const auto bytes = [&](Metric metric) {
    return byte_size(count_of(summary, metric) * kSectorBytes);
  };
  // The two are read in different replays of a launch, so the hits can come out above the whole.
  const auto hit_rate = [&](Metric hits, Metric all) {
    return percent(std::min(
        100.0, 100 * summary.metrics.get(hits).value_or(0) / summary.metrics.get(all).value_or(1)));
  };
  if (has(L1LoadHitSectors) && count_of(summary, GlobalLoadSectors) != 0) {
    put_row(page, "L1 cache",
            hit_rate(L1LoadHitSectors, GlobalLoadSectors) + " of the loaded sectors hit");
  }
  if (has(L2ReadSectors) && has(L2WriteSectors)) {
    const bool has_rate = has(L2ReadHitSectors) && count_of(summary, L2ReadSectors) != 0;
    put_row(page, "L2 cache",
            fmt::format(
                "{} read{}, {} written", bytes(L2ReadSectors),
                has_rate ? fmt::format(" ({} hit)", hit_rate(L2ReadHitSectors, L2ReadSectors)) : "",
                bytes(L2WriteSectors)));
  }
  if (has(DramReadSectors) && has(DramWriteSectors)) {
    put_row(page, "DRAM",
            fmt::format("{} read, {} written", bytes(DramReadSectors), bytes(DramWriteSectors)));
  }
}

void put_flops(Page& page, const KernelSummary& summary) {
  std::string text;
  for (const auto& [metric, name] :
       {std::pair(Metric::FlopsFp16, "half"), std::pair(Metric::FlopsFp32, "float"),
        std::pair(Metric::FlopsFp64, "double")}) {
    if (const uint64_t flops = count_of(summary, metric); flops != 0) {
      text +=
          fmt::format("{}{}{}", text.empty() ? "" : ", ",
                      counted(flops, fmt::format("{} operation", name)), mark_of(summary, metric));
    }
  }
  if (!text.empty()) {
    put_row(page, "arithmetic", text);
  }
}

std::string limit_of(const KernelSummary& summary, gpu::OccupancyLimit limit) {
  switch (limit) {
    case gpu::OccupancyLimit::Registers:
      return fmt::format("registers ({} a thread)", count_of(summary, Metric::RegistersPerThread));
    case gpu::OccupancyLimit::SharedMemory:
      return fmt::format("shared memory ({} a block)",
                         byte_size(count_of(summary, Metric::StaticSharedBytes) +
                                   summary.shape.dynamic_shared_bytes));
    case gpu::OccupancyLimit::Blocks:
      return "the number of blocks";
    default:
      return "threads";
  }
}

void put_occupancy(Page& page, const KernelSummary& summary, uint32_t sm_count) {
  const std::optional<double> occupancy = summary.metrics.get(Metric::TheoreticalOccupancyPct);
  if (!occupancy) {
    return;
  }
  const std::optional<double> achieved = summary.metrics.get(Metric::AchievedOccupancyPct);
  const std::string reached = achieved ? fmt::format("; {} achieved", percent(*achieved)) : "";
  if (!summary.residency) {
    put_row(page, "occupancy", "up to " + percent(*occupancy) + reached);
    return;
  }
  std::string text = fmt::format("{}: {} an SM, limited by {}", percent(*occupancy),
                                 counted(summary.residency->blocks_per_sm, "block"),
                                 limit_of(summary, summary.residency->limit));
  if (const uint64_t blocks = summary.shape.grid.volume(); blocks < sm_count) {
    text += fmt::format("; the grid uses {} of {} SMs", blocks, sm_count);
  }
  put_row(page, "occupancy", text + reached);
}

void put_advice(Page& page, const AdvisedKernel& kernel, const Profile& profile) {
  std::vector<std::string> remedies;
  std::optional<SourceLocation> shown;
  for (const Advice& advice :
       std::span(kernel.advice).first(std::min(kMostAdvice, kernel.advice.size()))) {
    if (advice.location != shown) {
      page.gap();
      put_place(page, advice.location, profile);
    }
    shown = advice.location;
    const size_t indent = advice.location.known() ? 2 * kIndent : kIndent;
    const AdviceText text = text_of(advice, kernel.summary);
    std::string name(name_of(advice.problem));
    name[0] = static_cast<char>(name[0] - 'a' + 'A');
    page.prose(indent, indent, {{name + ": ", Ink::Warning}, {text.pattern}});
    if (std::ranges::count(remedies, text.remedy) == 0) {
      page.prose(indent, text.remedy);
      remedies.push_back(text.remedy);
    }
  }
  if (kernel.advice.size() > kMostAdvice) {
    page.gap();
    page.prose(kIndent, fmt::format("And {}.", counted(kernel.advice.size() - kMostAdvice,
                                                       "smaller finding")));
  }
}

/// Inlined functions such as sinf() bring selects of their own to the line that calls them.
bool spells_a_condition(std::string_view source) {
  return std::ranges::any_of(std::array{"?", "if (", "if(", "else"}, [&](const char* word) {
    return source.find(word) != std::string_view::npos;
  });
}

/// One remark is enough to explain why a kernel full of conditions keeps all its lanes busy.
void put_select(Page& page, const KernelSummary& summary, const Profile& profile) {
  for (const analysis::LineSelects& line : analysis::contested_selects(summary)) {
    if (spells_a_condition(source_line(profile, line.location))) {
      page.gap();
      put_place(page, line.location, profile);
      page.prose(
          2 * kIndent,
          fmt::format("Lanes disagreed here in {} of {}, at no cost: the compiler chose "
                      "between values instead of branching. --as-written keeps the branches.",
                      with_separators(line.disagreements), counted(line.executions, "select")));
      return;
    }
  }
}

constexpr size_t kTableColumns = 7;
using TableRow = std::array<std::string, kTableColumns>;

/// "12 / 4": sectors for each global request, and what would do.
std::string sectors_cell(const KernelSummary& summary) {
  double requests = 0;
  double sectors = 0;
  for (const TrafficRow& row : kTrafficRows) {
    if (row.space == MemorySpace::Global) {
      requests += summary.metrics.get(row.requests).value_or(0);
      sectors += summary.metrics.get(row.transactions).value_or(0);
    }
  }
  const std::optional<double> ideal = summary.metrics.get(Metric::GlobalSectorsIdeal);
  return requests == 0 ? "-"
                       : fmt::format("{} / {}", ratio(sectors, requests),
                                     ideal ? ratio(*ideal, requests) : "-");
}

TableRow table_row(const KernelSummary& summary, size_t name_columns) {
  const auto percent_cell = [&](Metric metric) {
    const std::optional<double> value = summary.metrics.get(metric);
    return value ? percent(*value) : "-";
  };
  const std::optional<double> duration_ns = summary.metrics.get(Metric::DurationNs);
  return {shortened(harmless(summary.kernel), name_columns),
          shape_of(summary),
          with_separators(summary.launches),
          percent_cell(Metric::LaneUtilizationPct),
          sectors_cell(summary),
          percent_cell(Metric::TheoreticalOccupancyPct),
          duration_ns ? duration(*duration_ns) : ""};
}

void put_sample(Page& page, size_t indent, const KernelSummary& summary) {
  if (summary.sampled_blocks != 0) {
    page.prose(indent, indent,
               {{"sampled", Ink::Warning},
                {fmt::format(": {} of {} ran, and the counts are scaled up from them",
                             with_separators(summary.sampled_blocks),
                             counted(summary.represented_blocks, "block"))}});
  }
}

void put_table_notes(Page& page, const AdvisedKernel& kernel) {
  put_sample(page, 2 * kIndent, kernel.summary);
  if (kernel.summary.unfinished_launches != 0) {
    page.line(2 * kIndent, {{"did not finish", Ink::Warning}});
  }
  if (!kernel.advice.empty()) {
    const Advice& first = kernel.advice.front();
    page.line(2 * kIndent, {{name_of(first.problem), Ink::Warning},
                            {first.location.known() ? " at " + place_of(first.location) : ""}});
  }
}

}  // namespace

void put_place(Page& page, const SourceLocation& location, const Profile& profile) {
  if (!location.known()) {
    return;
  }
  const std::string place = place_of(location);
  const std::string source = source_line(profile, location);
  const std::string_view space = "   ";
  if (kIndent + columns_of(place) + space.size() + columns_of(source) <= page.width()) {
    page.line(kIndent, {{place, Ink::Place}, {space}, {source}});
  } else {
    page.prose(kIndent, 3 * kIndent, {{place, Ink::Place}, {space}, {source}});
  }
}

void put_kernel(Page& page, const AdvisedKernel& kernel, const Profile& profile) {
  put_title(page, kernel.summary);
  put_sample(page, kIndent, kernel.summary);
  put_duration(page, kernel.summary);
  put_lanes(page, kernel.summary);
  put_traffic(page, kernel.summary);
  put_waste(page, kernel.summary);
  put_caches(page, kernel.summary);
  put_flops(page, kernel.summary);
  put_occupancy(page, kernel.summary, profile.device.sm_count);
  put_advice(page, kernel, profile);
  put_select(page, kernel.summary, profile);
}

void put_kernel_table(Page& page, std::span<const AdvisedKernel* const> kernels) {
  // What the columns after the name take, as a rule.
  constexpr size_t kOtherColumns = 74;
  constexpr size_t kShortestName = 16;
  constexpr size_t kDurationColumns = 10;
  const KernelSummary& first = kernels.front()->summary;
  const bool timed = first.metrics.get(Metric::DurationNs).has_value();
  const size_t others = kOtherColumns + (timed ? kDurationColumns : 0);
  const size_t name_columns = std::max(page.width(), others + kShortestName) - others;

  std::vector<TableRow> rows = {{"kernel", "shape", "launches",
                                 fmt::format("lanes{}", mark_of(first, Metric::LaneUtilizationPct)),
                                 "sectors / ideal", "occupancy", timed ? "duration" : ""}};
  for (const AdvisedKernel* kernel : kernels) {
    rows.push_back(table_row(kernel->summary, name_columns));
  }
  std::vector<std::string> lines(rows.size());
  for (size_t column = 0; column < kTableColumns; ++column) {
    size_t widest = 0;
    for (const TableRow& row : rows) {
      widest = std::max(widest, columns_of(row[column]));
    }
    for (size_t row = 0; row < rows.size(); ++row) {
      lines[row] += padded(rows[row][column], widest + kIndent);
    }
  }
  page.line(kIndent, {{lines.front(), Ink::Faint}});
  for (size_t index = 0; index < kernels.size(); ++index) {
    page.line(kIndent, {{lines[index + 1]}});
    put_table_notes(page, *kernels[index]);
  }
}

}  // namespace warpsim::report
