// The GPUs that warpsim comes with: the files in cards/, embedded when it is built.
#pragma once

#include <string_view>
#include <vector>

#include "shared/gpu/gpu.h"

namespace warpsim::gpu {

inline constexpr std::string_view kDefaultPreset = "h100";

/// All presets, oldest architecture first. They outlive static destruction.
const std::vector<Gpu>& presets();

/// The preset that goes by this name, whatever its case, spaces or vendor prefix; or null.
const Gpu* find_preset(std::string_view name);

/// The same, but throws a usage Error with the nearest ids.
const Gpu& preset_named(std::string_view name);

/// The preset of the very card that the driver calls so, or null.
const Gpu* preset_for(std::string_view driver_name);

}  // namespace warpsim::gpu
