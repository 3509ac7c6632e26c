#include "tools/page/chart_data.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <nlohmann/json.hpp>
#include <span>

#include "shared/gpu/description.h"
#include "shared/gpu/presets.h"
#include "shared/text.h"
#include "tools/page/html.h"
#include "tools/report/comparison_parts.h"
#include "tools/report/sweep_views.h"
#include "tools/sweep/columns.h"

namespace warpsim::page {
namespace {

using Json = nlohmann::json;
namespace parts = report::comparison_parts;

constexpr size_t kMostPairs = 200;
constexpr size_t kMostSweepRows = 5000;

Json or_null(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

/// A curve is a staircase, so the points inside a step are left out.
Json curve_json(const analysis::OccupancyCurve& curve) {
  const std::vector<analysis::CurvePoint>& all = curve.points;
  Json points = Json::array();
  for (size_t index = 0; index < all.size(); ++index) {
    if (index == 0 || index + 1 == all.size() || all[index].percent != all[index - 1].percent ||
        all[index].percent != all[index + 1].percent) {
      points.push_back({all[index].value, all[index].percent});
    }
  }
  return {{"points", points}, {"own", {curve.own.value, curve.own.percent}}};
}

Json analysis_json(const gpu::Gpu& gpu, const analysis::OccupancyAnalysis& analysis) {
  Json json = {{"kernel", analysis.question.kernel},
               {"gpu", gpu.label},
               {"blocks_per_sm", analysis.occupancy.blocks_per_sm},
               {"facts", Json::array()},
               {"limits", Json::array()},
               {"by_block_size", curve_json(analysis.by_block_size)},
               {"by_registers", curve_json(analysis.by_registers)},
               {"by_shared_memory", curve_json(analysis.by_shared_memory)}};
  for (const report::OccupancyFact& fact : report::occupancy_facts(gpu, analysis)) {
    json["facts"].push_back({{"label", fact.label}, {"text", fact.text}});
  }
  for (const analysis::LimitRow& row : analysis.limits) {
    json["limits"].push_back({{"name", name_of(row.limit)},
                              {"per_block", row.per_block},
                              {"per_sm", row.per_sm},
                              {"blocks", or_null(row.blocks)},
                              {"binds", row.binds}});
  }
  return json;
}

std::optional<gpu::Gpu> gpu_of(const ProfiledDevice& device) {
  if (!device.description.empty()) {
    return gpu::read_description(device.description, "the profile's device");
  }
  const gpu::Gpu* preset = gpu::preset_for(device.name);
  return preset != nullptr ? std::optional(*preset) : std::nullopt;
}

/// A profile does not keep a kernel's preferred carve-out, but its resident blocks give it away.
std::optional<uint32_t> carve_out_for(const gpu::Gpu& gpu, gpu::BlockDemand block,
                                      uint32_t resident_blocks) {
  for (uint32_t percent = 100; percent-- > 0;) {
    if (gpu::occupancy_of(gpu.architecture, block).blocks_per_sm == resident_blocks) {
      return block.carve_out_percent;
    }
    block.carve_out_percent = percent;
  }
  return std::nullopt;
}

Json pair_json(const analysis::Comparison& comparison, const analysis::LaunchComparison& launch) {
  const LaunchRecord& record = comparison.left.launches[launch.left];
  Json json = {{"name", record.kernel + " " + parts::shape_text(record)},
               {"mismatch", launch.mismatches()},
               {"reasons", Json::array()},
               {"rows", Json::array()}};
  for (const CaveatReason reason : launch.reasons()) {
    json["reasons"].push_back(report::explanation_of(reason));
  }
  for (const analysis::MetricComparison& row : launch.metrics) {
    if (parts::on_both_sides(row)) {
      json["rows"].push_back(
          {{"metric", info_of(row.metric).name},
           {"class", name_of(row.metric_class)},
           {"values", {or_null(row.left), or_null(row.right)}},
           {"texts",
            {parts::value_text(row.metric, row.left), parts::value_text(row.metric, row.right)}},
           {"difference", parts::difference_text(row.difference_pct)},
           {"verdict", report::verdict_name(row.verdict)}});
    }
  }
  return json;
}

/// Mismatches come first. Launches with the very same numbers are one pair.
void add_pairs(Json& json, const analysis::Comparison& comparison) {
  parts::Launches launches = parts::all_launches(comparison);
  std::stable_partition(launches.begin(), launches.end(),
                        [](const auto* launch) { return launch->mismatches(); });
  std::map<Json, size_t> places;
  Json pairs = Json::array();
  size_t left_out = 0;
  for (const analysis::LaunchComparison* launch : launches) {
    Json pair = pair_json(comparison, *launch);
    if (const auto same = places.find(pair); same != places.end()) {
      Json& count = pairs[same->second]["launches"];
      count = count.get<size_t>() + 1;
    } else if (pairs.size() < kMostPairs) {
      places.emplace(pair, pairs.size());
      pair["launches"] = 1;
      pairs.push_back(std::move(pair));
    } else {
      ++left_out;
    }
  }
  json["pairs"] = std::move(pairs);
  json["left_out"] = left_out;
}

Json unpaired_json(const Profile& profile, const std::vector<size_t>& indices) {
  std::map<std::string, size_t> counts;
  for (const size_t index : indices) {
    const LaunchRecord& launch = profile.launches[index];
    const std::string name = fmt::format("{} {}", launch.kernel, parts::shape_text(launch));
    if (counts.size() < kMostPairs || counts.contains(name)) {
      ++counts[name];
    }
  }
  return {{"launches", indices.size()}, {"kernels", counts}};
}

Json cells_json(const std::vector<sweep::Figure>& figures, const Metrics& metrics) {
  Json cells = Json::array();
  for (const sweep::Figure& figure : figures) {
    const std::optional<double> value = figure.value_in(metrics);
    cells.push_back(
        value ? Json{{"value", *value}, {"text", report::figure_text(*value, figure.unit)}}
              : Json());
  }
  return cells;
}

/// As "registers 16".
Json constant_json(const std::vector<sweep::Figure>& figures,
                   const std::vector<report::SweepRow>& rows) {
  Json texts = Json::array();
  for (const sweep::Figure& figure : figures) {
    if (const std::optional<double> value = report::first_value(rows, figure)) {
      texts.push_back(figure.title + " " + report::figure_text(*value, figure.unit));
    }
  }
  return texts;
}

}  // namespace

std::string occupancy_page(const report::OccupancyAnswer& answer) {
  Json json = {{"kernels", Json::array()}, {"notes", Json::array()}};
  for (const analysis::OccupancyAnalysis& analysis : answer.analyses) {
    json["kernels"].push_back(analysis_json(answer.gpu, analysis));
  }
  for (const Diagnostic& note : answer.notes) {
    json["notes"].push_back(fmt::format("{} {}", note.cause, note.remedy));
  }
  return html_of({{"occupancy", json}});
}

Json occupancy_data(const Profile& profile, const analysis::KernelSummary& kernel) {
  const std::optional<gpu::Gpu> gpu = gpu_of(profile.device);
  const std::optional<double> registers = kernel.metrics.get(Metric::RegistersPerThread);
  const std::optional<double> shared = kernel.metrics.get(Metric::StaticSharedBytes);
  if (!gpu || !registers || !shared) {
    return nullptr;
  }
  analysis::OccupancyQuestion question{
      .demand = {static_cast<uint32_t>(*registers), static_cast<uint64_t>(*shared)},
      .block = kernel.shape.block,
      .grid = kernel.shape.grid,
      .dynamic_shared_bytes = kernel.shape.dynamic_shared_bytes};
  if (kernel.residency) {
    question.carve_out_percent = carve_out_for(
        *gpu, analysis::analyse_occupancy(*gpu, question).block, kernel.residency->blocks_per_sm);
  }
  return analysis_json(*gpu, analysis::analyse_occupancy(*gpu, question));
}

std::string comparison_page(const analysis::Comparison& comparison) {
  const report::ComparisonSummary summary = report::summary_of(comparison);
  Json json = {{"verdict", summary.verdict},
               {"good", summary.good},
               {"origin", summary.origin},
               {"warnings", summary.warnings},
               {"sides", report::side_names(comparison)},
               {"buffers", parts::buffer_sentences(comparison)},
               {"unpaired",
                {unpaired_json(comparison.left, comparison.only_left),
                 unpaired_json(comparison.right, comparison.only_right)}}};
  add_pairs(json, comparison);
  for (const MetricInfo& info : kMetrics) {
    json["meanings"][std::string(info.name)] = info.meaning;
  }
  return html_of({{"comparison", json}});
}

std::string sweep_page(const sweep::Sweep& sweep) {
  constexpr std::array kUnits = {"plain", "percent", "nanoseconds"};
  const auto [figures, constant] = sweep::choose_figures(sweep);
  const std::vector<report::SweepRow> rows = report::rows_of(sweep);
  const report::SweepSummary summary = report::summary_of(sweep);
  const size_t kept = std::min(rows.size(), kMostSweepRows);
  Json json = {{"heading", summary.heading},
               {"notes", summary.notes},
               {"interruption", summary.interruption},
               {"constant", constant_json(constant, rows)},
               {"axes", Json::array()},
               {"figures", Json::array()},
               {"rows", Json::array()},
               {"left_out", rows.size() - kept}};
  for (const sweep::Axis& axis : sweep.axes) {
    json["axes"].push_back(axis.name);
  }
  for (const sweep::Figure& figure : figures) {
    json["figures"].push_back({{"title", figure.title},
                               {"unit", kUnits.at(static_cast<size_t>(figure.unit))},
                               {"class", name_of(figure.metric_class())}});
  }
  const sweep::KernelResult none;
  for (const report::SweepRow& row : std::span(rows).first(kept)) {
    const sweep::KernelResult& kernel = row.kernel != nullptr ? *row.kernel : none;
    json["rows"].push_back({{"point", row.point->index},
                            {"values", values_at(sweep.axes, row.point->index)},
                            {"kernel", kernel.kernel},
                            {"marks", report::marks_of(row)},
                            {"problem", row.point->problem ? row.point->problem->cause : ""},
                            {"simulated", cells_json(figures, kernel.simulated)},
                            {"measured", cells_json(figures, kernel.measured)}});
  }
  return html_of({{"sweep", json}});
}

}  // namespace warpsim::page
