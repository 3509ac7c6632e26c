// The GPUs that warpsim comes with: the files in cards/, embedded when it is built.
#pragma once

#include <string_view>
#include <vector>

#include "shared/gpu/gpu.h"

namespace warpsim::gpu {

inline constexpr std::string_view kDefaultPreset = "h100";

/// All presets, in the order of their ids. They outlive static destruction.
const std::vector<Gpu>& presets();

/// The preset with this id or name, whatever its case. Throws a usage Error with the nearest ids.
const Gpu& preset_named(std::string_view name);

}  // namespace warpsim::gpu
