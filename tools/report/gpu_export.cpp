// GPUs for scripts.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "shared/gpu/cautions.h"
#include "tools/report/gpu_views.h"

namespace warpsim::report {
namespace {

using Json = nlohmann::json;

constexpr int kFormat = 1;

std::string text_of(Json json) {
  json["format"] = kFormat;
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json identity_of(const gpu::Gpu& gpu) {
  return {
      {"id", gpu.id},
      {"name", gpu.name},
      {"compute_capability", fmt::format("{}.{}", gpu.architecture.major, gpu.architecture.minor)},
      {"sm_count", gpu.sm_count}};
}

Json sentences_of(std::span<const Diagnostic> notes) {
  Json sentences = Json::array();
  for (const Diagnostic& note : notes) {
    sentences.push_back(note.cause);
  }
  return sentences;
}

Json summary_of(const gpu::Gpu& gpu) {
  Json json = identity_of(gpu);
  json["generation"] = gpu.generation;
  json["memory_bytes"] = gpu.memory_bytes;
  json["l2_bytes"] = gpu.l2_bytes;
  json["checked_on_hardware"] = gpu.checked_on_hardware;
  json["cautions"] = sentences_of(gpu::cautions_for(gpu));
  if (gpu.known_clock_khz) {
    json["clock_khz"] = *gpu.known_clock_khz;
  }
  if (gpu.known_memory_bytes_per_second) {
    json["memory_bytes_per_second"] = *gpu.known_memory_bytes_per_second;
  }
  return json;
}

}  // namespace

std::string devices_json(std::span<const gpu::Gpu> gpus) {
  Json json;
  for (const gpu::Gpu& gpu : gpus) {
    json["devices"].push_back(summary_of(gpu));
  }
  return text_of(json);
}

std::string device_json(const gpu::Gpu& gpu) {
  Json json = summary_of(gpu);
  json["carve_out_bytes"] = gpu.architecture.carve_out_bytes;
  for (const auto& [key, value] : gpu.attributes) {
    json["attributes"][key] = value;
  }
  return text_of(json);
}

}  // namespace warpsim::report
