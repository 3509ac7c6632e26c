// The page's data for occupancy, comparisons and sweeps. The view of the same name in web/views
// has the shape of each.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "tools/analysis/comparison.h"
#include "tools/analysis/kernel_summary.h"
#include "tools/report/gpu_views.h"
#include "tools/sweep/results.h"

namespace warpsim::page {

nlohmann::json occupancy_data(const report::OccupancyAnswer& answer);

/// Null where the profile does not tell the GPU's limits, or what the kernel takes of them.
nlohmann::json occupancy_data(const Profile& profile, const analysis::KernelSummary& kernel);

nlohmann::json comparison_data(const analysis::Comparison& comparison);

nlohmann::json sweep_data(const sweep::Sweep& sweep);

}  // namespace warpsim::page
