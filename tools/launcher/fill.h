// What a buffer holds before the launch.
#pragma once

#include <string>

#include "tools/launcher/plan.h"

namespace warpsim::launcher {

/// The same bytes on every host. Throws an Error for a fill that does not suit the buffer.
std::string filled_bytes(const Buffer& buffer);

}  // namespace warpsim::launcher
