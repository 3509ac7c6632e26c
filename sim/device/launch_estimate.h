// The model's part in one launch: its observer, and what it makes of the launch afterwards.
#pragma once

#include <optional>

#include "shared/profile/profile.h"
#include "sim/device/command.h"
#include "sim/device/timing.h"
#include "sim/model/traffic.h"

namespace warpsim::device {

class LaunchEstimate {
 public:
  /// Without `caches`, nothing is sampled or recorded, and the cost is rough.
  LaunchEstimate(const gpu::Gpu& gpu, const KernelLaunch& launch, model::Caches* caches);

  void observe(exec::Launch& request);
  /// Adds the estimates to `record`, which has the counters' metrics.
  Cost conclude(const KernelCounts& counts, const exec::Launch& request,
                const exec::Outcome& outcome, LaunchRecord& record);
  /// The managed memory that the launch had to wait for, if any, once it is concluded.
  const std::optional<CopyRecord>& migration() const { return migration_; }

 private:
  const gpu::Gpu& gpu_;
  const KernelLaunch& launch_;
  model::Caches* caches_;
  model::Placement placement_;
  std::optional<model::Sampler> sampler_;
  std::optional<CopyRecord> migration_;
};

}  // namespace warpsim::device
