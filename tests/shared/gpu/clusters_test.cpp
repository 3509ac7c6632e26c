#include "shared/gpu/clusters.h"

#include "shared/gpu/presets.h"
#include "tests/support/catch.h"

namespace warpsim::gpu {
namespace {

TEST_CASE("resident clusters are those that cudaOccupancyMaxActiveClusters gave on an H100") {
  const std::vector<uint32_t> sizes = {1, 2, 3, 4, 6, 8, 12, 16};
  const std::map<uint32_t, std::vector<uint32_t>> by_blocks_per_sm = {
      {32, {1056, 528, 327, 248, 163, 124, 74, 58}},
      {4, {528, 264, 163, 124, 79, 62, 37, 28}},
      {2, {264, 132, 79, 62, 39, 30, 16, 14}},
      {1, {132, 66, 39, 30, 17, 15, 7, 7}}};
  for (const auto& entry : by_blocks_per_sm) {
    for (size_t index = 0; index < sizes.size(); ++index) {
      CAPTURE(entry.first, sizes[index]);
      CHECK(resident_clusters(preset_named("h100"), entry.first, sizes[index]) ==
            entry.second[index]);
    }
  }
}

TEST_CASE("a GPU before Hopper has no clusters") {
  CHECK(check_cluster(preset_named("a100"), {4}, {2}, false));
  CHECK_FALSE(check_cluster(preset_named("h200"), {4}, {2}, false));
}

}  // namespace
}  // namespace warpsim::gpu
