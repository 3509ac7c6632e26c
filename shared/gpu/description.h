// The text that describes a GPU: lines of "Key = value", and comments from # to a line's end.
//
// A description gives Name, Architecture and the card's own figures, as those in cards/ do. The
// rest comes from that architecture's file in architectures/, and then from defaults.gpu. It may
// replace any value of theirs.
#pragma once

#include <string>
#include <string_view>

#include "shared/gpu/gpu.h"

namespace warpsim::gpu {

/// The GPU's id is the name of `file` without folder and extension. Throws an Error of kind
/// BadInput that points into `file`.
Gpu read_description(std::string_view text, const std::string& file);

}  // namespace warpsim::gpu
