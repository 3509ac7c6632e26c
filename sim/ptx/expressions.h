// Numbers, and the constant expressions that PTX allows wherever one stands.
#pragma once

#include <cstdint>
#include <string_view>

#include "sim/ptx/lexer.h"

namespace warpsim::ptx {

Literal parse_expression(Lexer& lexer);
int64_t parse_integer_expression(Lexer& lexer);
/// The +4 or -4 after a name; 0 if there is none.
int64_t parse_offset(Lexer& lexer);
/// One plain number of at most `limit`. `what` names it in messages, as in "an alignment".
uint64_t parse_count(Lexer& lexer, std::string_view what, uint64_t limit = UINT32_MAX);

}  // namespace warpsim::ptx
