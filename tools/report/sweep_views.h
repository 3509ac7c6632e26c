// A sweep as a table with bars, and as CSV. Both have a row for each point and kernel.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/report/terminal.h"
#include "tools/sweep/columns.h"
#include "tools/sweep/results.h"

namespace warpsim::report {

/// A point without a finished launch has one row, without a kernel.
struct SweepRow {
  const sweep::Point* point;
  const sweep::KernelResult* kernel;
};

std::vector<SweepRow> rows_of(const sweep::Sweep& sweep);
/// That of the first row which has one.
std::optional<double> first_value(
    const std::vector<SweepRow>& rows, const sweep::Figure& figure,
    Metrics sweep::KernelResult::*side = &sweep::KernelResult::simulated);
std::string figure_text(double value, sweep::Unit unit);
/// As "illegal", or "spills 16 bytes, sampled". Empty for an ordinary row.
std::string marks_of(const SweepRow& row);

struct SweepSummary {
  std::string heading;
  /// What the marks mean, and where the model is less true.
  std::vector<std::string> notes;
  /// Empty unless points are missing.
  std::string interruption;
};

SweepSummary summary_of(const sweep::Sweep& sweep);

std::string render_sweep(const sweep::Sweep& sweep, const Style& style);

/// The chosen columns, and then every metric that any point has.
std::string sweep_csv(const sweep::Sweep& sweep);

}  // namespace warpsim::report
