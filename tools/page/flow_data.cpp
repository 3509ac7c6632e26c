#include "tools/page/flow_data.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "shared/text.h"
#include "shared/warp.h"
#include "tools/analysis/flow.h"
#include "tools/report/page.h"
#include "tools/report/words.h"

namespace warpsim::page {
namespace {

using analysis::BasicBlock;
using analysis::FlowEdge;
using analysis::FlowGraph;
using Json = nlohmann::json;

constexpr size_t kMostLines = 4;
constexpr size_t kLongestLine = 46;
/// The page's type in a box, in points: web/views/flow.js sets its text by these.
constexpr double kColumnWidth = 8.5;
constexpr double kRowHeight = 20;
constexpr double kPadding = 10;
constexpr double kLaneBarHeight = 12;

std::string_view line_of(std::string_view text, uint32_t line) {
  for (; line > 1 && !text.empty(); --line) {
    text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  }
  return trimmed(text.substr(0, text.find('\n')));
}

/// "12  if (i < n)", or "a.cu:12" where the profile lacks the text.
std::string source_row(const Profile& profile, const SourceLocation& place) {
  const auto source = profile.sources.find(place.file);
  if (source == profile.sources.end()) {
    return fmt::format("{}:{}", place.file.substr(place.file.rfind('/') + 1), place.line);
  }
  return fmt::format("{}  {}", place.line, line_of(source->second, place.line));
}

/// What a block's box says.
struct Caption {
  std::string heading;
  std::vector<std::string> code;
  /// Empty unless its branch diverged.
  std::string split;

  std::vector<std::string> rows() const {
    std::vector<std::string> all = {heading};
    all.insert(all.end(), code.begin(), code.end());
    if (!split.empty()) {
      all.push_back(split);
    }
    return all;
  }
};

std::vector<std::string> code_rows(const Profile& profile, const KernelCode& code,
                                   const BasicBlock& block) {
  std::vector<std::string> rows;
  // The last lines are kept, as they hold the branch.
  for (const uint32_t instruction :
       std::span(block.lines).last(std::min(block.lines.size(), kMostLines))) {
    rows.push_back(source_row(profile, code.location_of(instruction)));
  }
  if (block.lines.size() > kMostLines) {
    rows.front() = "… " + counted(block.lines.size() - kMostLines + 1, "more line");
  }
  for (uint32_t index = block.end; rows.empty() && index > block.first; --index) {
    if (const std::string& ptx = code.instructions[index - 1].ptx; !ptx.empty()) {
      rows.push_back(ptx);
    }
  }
  for (std::string& row : rows) {
    std::ranges::replace(row, '\t', ' ');
    row = report::shortened(report::harmless(row), kLongestLine);
  }
  return rows;
}

Caption caption_of(const Profile& profile, const KernelCode& code, const BasicBlock& block) {
  Caption caption{"never ran", code_rows(profile, code, block)};
  if (block.executions != 0) {
    // Only all lanes are "32 of 32".
    constexpr double kNearlyAll = kWarpSize - 0.1;
    const double lanes =
        static_cast<double>(block.active_lanes) / static_cast<double>(block.executions);
    caption.heading = fmt::format(
        "{}, {} of {} lanes", counted(block.executions, "warp run"),
        report::ratio(lanes < kWarpSize ? std::min(lanes, kNearlyAll) : lanes, 1), kWarpSize);
  }
  caption.heading += block.calls ? ", calls" : "";
  caption.heading += block.returns ? ", returns" : "";
  if (block.splits != 0) {
    caption.split = fmt::format("diverges in {} of {}", with_separators(block.splits),
                                counted(block.executions, "run"));
  }
  return caption;
}

std::string label_of(const FlowEdge& edge) {
  if (!edge.lanes) {
    return "";
  }
  return (edge.loops() ? "again: " : "") + with_separators(*edge.lanes);
}

Box box_for(const Caption& caption) {
  const std::vector<std::string> rows = caption.rows();
  size_t columns = 0;
  for (const std::string& row : rows) {
    columns = std::max(columns, report::columns_of(row));
  }
  return {kColumnWidth * static_cast<double>(columns) + 2 * kPadding,
          kRowHeight * static_cast<double>(rows.size()) + kPadding + kLaneBarHeight};
}

Json whole(double one, double other) { return {std::lround(one), std::lround(other)}; }

Json block_json(const KernelCode& code, const BasicBlock& block, const Caption& caption) {
  const uint32_t instruction =
      block.splits != 0 || block.lines.empty() ? block.end - 1 : block.lines.back();
  Json focus = {{"instruction", instruction}};
  if (const SourceLocation place = code.location_of(instruction); place.line != 0) {
    focus.update({{"file", place.file}, {"line", place.line}});
  }
  return {{"first", block.first},
          {"end", block.end},
          {"focus", focus},
          {"executions", block.executions},
          {"splits", block.splits},
          {"active_lanes", block.active_lanes},
          {"heading", caption.heading},
          {"code", caption.code},
          {"split", caption.split}};
}

Json layout_json(const Layout& layout, const FlowGraph& graph, std::span<const Box> boxes) {
  Json json = {{"size", whole(layout.size.width, layout.size.height)}, {"edges", Json::array()}};
  for (size_t block = 0; block < boxes.size(); ++block) {
    json["boxes"].push_back({{"centre", whole(layout.centres[block].x, layout.centres[block].y)},
                             {"size", whole(boxes[block].width, boxes[block].height)}});
  }
  for (size_t index = 0; index < graph.edges.size(); ++index) {
    const FlowEdge& edge = graph.edges[index];
    const Route& route = layout.routes[index];
    Json& drawn = json["edges"].emplace_back(
        Json{{"from", edge.from}, {"to", edge.to}, {"curve", Json::array()}});
    for (const Spot& spot : route.curve) {
      drawn["curve"].push_back(whole(spot.x, spot.y));
    }
    if (edge.lanes && route.label) {
      drawn["lanes"] = *edge.lanes;
      drawn["label"] = {{"text", label_of(edge)}, {"at", whole(route.label->x, route.label->y)}};
    }
  }
  return json;
}

/// For between quotes. Graphviz also reads HTML's entities there.
std::string escaped(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    safe += letter == '"' || letter == '\\' ? "\\" : "";
    safe += letter;
    safe += letter == '&' ? "amp;" : "";
  }
  return safe;
}

std::string cluster_of(const Profile& profile, const analysis::KernelSummary& kernel, size_t id) {
  const FlowGraph graph = analysis::flow_of(*kernel.code, kernel.counts);
  std::string text = fmt::format("  subgraph cluster_{} {{\n    label=\"{} <<<{}, {}>>>\"\n", id,
                                 escaped(report::harmless(kernel.kernel)),
                                 extent_text(kernel.shape.grid), extent_text(kernel.shape.block));
  for (size_t index = 0; index < graph.blocks.size(); ++index) {
    const BasicBlock& block = graph.blocks[index];
    std::string label;
    for (const std::string& row : caption_of(profile, *kernel.code, block).rows()) {
      label += fmt::format("{}\\l", escaped(row));
    }
    text += fmt::format("    k{}b{} [label=\"{}\"{}{}]\n", id, index, label,
                        block.splits != 0 ? " color=\"#b4480a\" penwidth=3" : "",
                        block.executions == 0 ? " style=dashed" : "");
  }
  for (const FlowEdge& edge : graph.edges) {
    text += fmt::format("    k{0}b{1} -> k{0}b{2} [label=\" {3}\"{4}]\n", id, edge.from, edge.to,
                        label_of(edge), edge.lanes == 0U ? " style=dashed" : "");
  }
  return text + "  }\n";
}

}  // namespace

Json flow_data(const Profile& profile, const analysis::KernelSummary& kernel,
               GraphLayouter& layouter) {
  const FlowGraph graph =
      kernel.code == nullptr ? FlowGraph{} : analysis::flow_of(*kernel.code, kernel.counts);
  if (graph.blocks.empty()) {
    return nullptr;
  }
  Json json = {{"block_count", graph.blocks.size()}, {"blocks", Json::array()}};
  std::vector<Box> boxes(graph.blocks.size());
  const bool lists_all = graph.blocks.size() <= GraphLayouter::kMostBoxes;
  size_t divergent = 0;
  for (size_t index = 0; index < graph.blocks.size(); ++index) {
    const BasicBlock& block = graph.blocks[index];
    divergent += block.splits != 0 ? 1 : 0;
    if (lists_all || (block.splits != 0 && divergent <= GraphLayouter::kMostBoxes)) {
      const Caption caption = caption_of(profile, *kernel.code, block);
      boxes[index] = box_for(caption);
      json["blocks"].push_back(block_json(*kernel.code, block, caption));
    }
  }
  json["divergent_count"] = divergent;
  std::vector<Arrow> arrows;
  arrows.reserve(graph.edges.size());
  for (const FlowEdge& edge : graph.edges) {
    arrows.push_back({edge.from, edge.to, edge.lanes ? label_of(edge).size() + 2 : 0});
  }
  try {
    json["layout"] = layout_json(layouter.lay_out(boxes, arrows), graph, boxes);
  } catch (const Error& error) {
    json["obstacle"] = error.diagnostic().cause + " " + error.diagnostic().remedy;
  }
  return json;
}

std::string flow_dot(const Profile& profile) {
  std::string text =
      "digraph warpsim {\n  fontname=monospace\n  labelloc=t\n"
      "  node [shape=box fontname=monospace]\n  edge [fontname=monospace]\n";
  size_t id = 0;
  for (const analysis::KernelSummary& kernel : analysis::summarize(profile)) {
    if (kernel.code != nullptr) {
      text += cluster_of(profile, kernel, id++);
    }
  }
  if (id == 0) {
    text +=
        "  label=\"No kernel's code is in the profile: only a simulation with counters has it.\"\n";
  }
  return text + "}\n";
}

}  // namespace warpsim::page
