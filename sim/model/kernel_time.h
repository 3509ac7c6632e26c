// The time of a launch. Each part of the GPU has so much to do and a rate at which it does that,
// which makes one limit. TimeEstimate puts the limits together. docs/model.md explains them.
#pragma once

#include "shared/profile/estimate.h"
#include "sim/model/work.h"

namespace warpsim::model {

struct KernelTime {
  TimeEstimate estimate;
  double achieved_occupancy_pct = 0;
};

KernelTime time_of(const Work& work);

}  // namespace warpsim::model
