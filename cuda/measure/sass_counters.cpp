#include "cuda/measure/sass_counters.h"

#include <cupti_sass_metrics.h>

#include <map>
#include <utility>
#include <vector>

#include "cuda/measure/checked.h"
#include "cuda/measure/range_profiler.h"

namespace warpsim::cuda {
namespace {

using Names = SassCounters::Names;

Names look_up(CUdevice device) {
  const std::string chip = chip_of(device);
  Names names;
  for (const char* counter : kSassCounters) {
    CUpti_SassMetrics_GetProperties_Params query{
        .structSize = CUpti_SassMetrics_GetProperties_Params_STRUCT_SIZE,
        .pChipName = chip.c_str(),
        .pMetricName = counter};
    CHECKED(cuptiSassMetricsGetProperties, &query);
    names.emplace(query.metric.metricId, counter);
  }
  return names;
}

void configure(CUdevice device, const Names& names) {
  std::vector<CUpti_SassMetrics_Config> configs;
  configs.reserve(names.size());
  for (const auto& [id, name] : names) {
    configs.push_back({id, CUPTI_SASS_METRICS_OUTPUT_GRANULARITY_GPU});
  }
  CUpti_SassMetricsSetConfig_Params set{.structSize = CUpti_SassMetricsSetConfig_Params_STRUCT_SIZE,
                                        .numOfMetricConfig = configs.size(),
                                        .pConfigs = configs.data(),
                                        .deviceIndex = static_cast<uint32_t>(device)};
  CHECKED(cuptiSassMetricsSetConfig, &set);
}

/// If its end fails, so does the next one's start, which is checked.
class Patching {
 public:
  explicit Patching(CUcontext context) : context_(context) {
    CUpti_SassMetricsEnable_Params enable{.structSize = CUpti_SassMetricsEnable_Params_STRUCT_SIZE,
                                          .ctx = context,
                                          .enableLazyPatching = 1};
    CHECKED(cuptiSassMetricsEnable, &enable);
  }
  Patching(const Patching&) = delete;
  Patching& operator=(const Patching&) = delete;
  ~Patching() {
    CUpti_SassMetricsDisable_Params disable{
        .structSize = CUpti_SassMetricsDisable_Params_STRUCT_SIZE, .ctx = context_};
    cuptiSassMetricsDisable(&disable);
  }

 private:
  CUcontext context_;
};

/// CUPTI has a record for each instruction.
Readings sum_over_instructions(CUcontext context, const Names& names) {
  CUpti_SassMetricsGetDataProperties_Params size{
      .structSize = CUpti_SassMetricsGetDataProperties_Params_STRUCT_SIZE, .ctx = context};
  CHECKED(cuptiSassMetricsGetDataProperties, &size);
  if (size.numOfPatchedInstructionRecords == 0 || size.numOfInstances == 0) {
    throw CallFailure("CUPTI patched no instruction");
  }
  std::vector<CUpti_SassMetrics_Data> records(size.numOfPatchedInstructionRecords);
  std::vector<CUpti_SassMetrics_InstanceValue> values(records.size() * size.numOfInstances);
  for (size_t i = 0; i < records.size(); ++i) {
    records[i].structSize = sizeof records[i];
    records[i].pInstanceValues = &values[i * size.numOfInstances];
  }
  CUpti_SassMetricsFlushData_Params flush{
      .structSize = CUpti_SassMetricsFlushData_Params_STRUCT_SIZE,
      .ctx = context,
      .numOfPatchedInstructionRecords = records.size(),
      .numOfInstances = size.numOfInstances,
      .pMetricsData = records.data()};
  CHECKED(cuptiSassMetricsFlushData, &flush);

  Readings readings;
  for (const auto& [id, name] : names) {
    double& sum = readings[name];
    for (const CUpti_SassMetrics_InstanceValue& value : values) {
      sum += value.metricId == id ? static_cast<double>(value.value) : 0;
    }
  }
  return readings;
}

}  // namespace

// It fails where nothing was configured.
void SassCounters::release(CUdevice device) {
  CUpti_SassMetricsUnsetConfig_Params unset{
      .structSize = CUpti_SassMetricsUnsetConfig_Params_STRUCT_SIZE,
      .deviceIndex = static_cast<uint32_t>(device)};
  cuptiSassMetricsUnsetConfig(&unset);
}

Readings SassCounters::read(const KernelLaunch& launch) {
  if (names_.empty()) {
    Names names = look_up(device_);
    configure(device_, names);
    names_ = std::move(names);
  }
  const Patching patching(launch.context());
  launch.run();
  return sum_over_instructions(launch.context(), names_);
}

}  // namespace warpsim::cuda
