// The statements between a function's braces.
#pragma once

#include "sim/ptx/lexer.h"

namespace warpsim::ptx {

/// From the opening brace up to the closing one.
Body parse_statements(Lexer& lexer);

}  // namespace warpsim::ptx
