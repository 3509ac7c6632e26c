// GPUs and the occupancy calculator, for a terminal and as JSON. docs/gpus.md and docs/occupancy.md
// describe the JSON.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "shared/gpu/gpu.h"
#include "tools/analysis/occupancy.h"
#include "tools/report/page.h"
#include "tools/report/terminal.h"

namespace warpsim::report {

/// "9.0".
std::string capability_of(const gpu::Gpu& gpu);

/// A table with a row for each.
std::string render_devices(std::span<const gpu::Gpu> gpus, const Style& style);
std::string devices_json(std::span<const gpu::Gpu> gpus);

/// One in full.
std::string render_device(const gpu::Gpu& gpu, const Style& style);
std::string device_json(const gpu::Gpu& gpu);

struct OccupancyAnswer {
  const gpu::Gpu& gpu;
  /// One for each kernel, and at least one.
  std::vector<analysis::OccupancyAnalysis> analyses;
  std::vector<Diagnostic> notes;
};

struct OccupancyFact {
  std::string_view label;
  std::string text;
  Ink ink = Ink::Plain;
};

/// What a block takes, the occupancy, and what would raise it, in words.
std::vector<OccupancyFact> occupancy_facts(const gpu::Gpu& gpu,
                                           const analysis::OccupancyAnalysis& analysis);

/// A single kernel in full, with its curves; several as a table.
std::string render_occupancy(const OccupancyAnswer& answer, const Style& style);
std::string occupancy_json(const OccupancyAnswer& answer);

}  // namespace warpsim::report
