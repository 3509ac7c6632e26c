// Declarations of variables, with their initializers, and the heads of functions.
#pragma once

#include <vector>

#include "sim/ptx/lexer.h"

namespace warpsim::ptx {

/// Whether a state space, such as .global, comes next.
bool at_variables(const Lexer& lexer);
/// From the state space to the semicolon. Appends each variable that it names.
void parse_variables(Lexer& lexer, bool external, std::vector<Variable>& variables);
/// From .entry or .func up to the body or the semicolon.
Function parse_function_head(Lexer& lexer);
/// What follows .callprototype, up to the semicolon.
void parse_prototype(Lexer& lexer);
/// What follows .pragma. None of them changes a result.
void parse_pragma(Lexer& lexer);

}  // namespace warpsim::ptx
