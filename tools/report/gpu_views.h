// GPUs, for a terminal and as JSON. docs/gpus.md describes the JSON.
#pragma once

#include <span>
#include <string>

#include "shared/gpu/gpu.h"
#include "tools/report/terminal.h"

namespace warpsim::report {

/// A table with a row for each.
std::string render_devices(std::span<const gpu::Gpu> gpus, const Style& style);
std::string devices_json(std::span<const gpu::Gpu> gpus);

/// One in full.
std::string render_device(const gpu::Gpu& gpu, const Style& style);
std::string device_json(const gpu::Gpu& gpu);

}  // namespace warpsim::report
