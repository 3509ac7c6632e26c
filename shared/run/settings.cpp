#include "shared/run/settings.h"

#include <nlohmann/json.hpp>

#include "shared/diagnostic.h"
#include "shared/files.h"
#include "shared/process.h"
#include "shared/profile/json.h"
#include "shared/run/folder.h"

namespace warpsim {
namespace {

std::string settings_path(const std::string& folder) {
  return folder + "/" + run_folder::kSettingsFile;
}

}  // namespace

bool LaunchSelection::matches(std::string_view name, std::string_view mangled_name) const {
  return name.find(kernel) != std::string_view::npos || mangled_name == kernel;
}

bool LaunchSelection::covers(uint64_t earlier) const {
  return earlier >= skip && (!count || earlier - skip < *count);
}

void save_settings(const RunSettings& settings) {
  nlohmann::json json;
  json["gpu"] = settings.gpu;
  json["gpu_description"] = settings.gpu_description;
  json["gpu_count"] = settings.gpu_count;
  json["jobs"] = settings.jobs;
  json["profile"] = settings.profile;
  json["caches"] = settings.caches;
  json["checks"] = settings.checks;
  json["lists_leaks"] = settings.lists_leaks;
  json["kernel"] = settings.selection.kernel;
  json["launch_skip"] = settings.selection.skip;
  if (settings.selection.count) {
    json["launch_count"] = *settings.selection.count;
  }
  json["sample_blocks"] = settings.sample_blocks;
  json["keep_buffers"] = settings.keep_buffers;
  if (const std::optional<TraceSettings>& trace = settings.trace) {
    json["trace"] = {{"block", {trace->block.x, trace->block.y, trace->block.z}},
                     {"warp", trace->warp},
                     {"values", trace->values},
                     {"instructions", trace->instructions}};
  }
  json["architecture"] = settings.architecture;
  json["appended_nvcc_flags"] = settings.appended_nvcc_flags;
  json["ptxas"] = settings.ptxas;
  json["toolkit_includes"] = settings.toolkit_includes;
  json["toolkit_architectures"] = settings.toolkit_architectures;
  write_file(settings_path(settings.folder), json_line(json));
}

RunSettings load_settings(const std::string& folder) {
  try {
    const auto json = nlohmann::json::parse(try_read_file(settings_path(folder)).value_or(""));
    RunSettings settings{.folder = folder};
    json.at("gpu").get_to(settings.gpu);
    json.at("gpu_description").get_to(settings.gpu_description);
    json.at("gpu_count").get_to(settings.gpu_count);
    json.at("jobs").get_to(settings.jobs);
    json.at("profile").get_to(settings.profile);
    json.at("caches").get_to(settings.caches);
    json.at("checks").get_to(settings.checks);
    json.at("lists_leaks").get_to(settings.lists_leaks);
    json.at("kernel").get_to(settings.selection.kernel);
    json.at("launch_skip").get_to(settings.selection.skip);
    if (json.contains("launch_count")) {
      settings.selection.count = json.at("launch_count").get<uint64_t>();
    }
    json.at("sample_blocks").get_to(settings.sample_blocks);
    json.at("keep_buffers").get_to(settings.keep_buffers);
    if (json.contains("trace")) {
      const nlohmann::json& trace = json.at("trace");
      const nlohmann::json& block = trace.at("block");
      settings.trace = {.block = {block.at(0), block.at(1), block.at(2)},
                        .warp = trace.at("warp"),
                        .values = trace.at("values"),
                        .instructions = trace.at("instructions")};
    }
    json.at("architecture").get_to(settings.architecture);
    json.at("appended_nvcc_flags").get_to(settings.appended_nvcc_flags);
    json.at("ptxas").get_to(settings.ptxas);
    json.at("toolkit_includes").get_to(settings.toolkit_includes);
    json.at("toolkit_architectures").get_to(settings.toolkit_architectures);
    return settings;
  } catch (const nlohmann::json::exception&) {
    throw Error(DiagnosticKind::System, "Cannot read the run's settings in " + folder + ".",
                "A process must not outlive the command that warpsim runs: wait for it there.");
  }
}

RunSettings settings_of_this_process() {
  const std::string folder = environment_variable(run_folder::kFolderVariable);
  return folder.empty() ? RunSettings{} : load_settings(folder);
}

}  // namespace warpsim
