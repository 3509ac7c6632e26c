// Reads what a command is to run from its words.
#pragma once

#include "tools/budget/budget.h"
#include "tools/cli/option_set.h"
#include "tools/run/target.h"

namespace warpsim::cli {

/// Whether the word names a file of a target, and not a command.
bool is_target_file(const std::string& word);

/// --nvcc-flags, which appends to `flags`.
void add_nvcc_flags_option(OptionSet& set, compile::NvccFlags& flags);

/// Adds --nvcc-flags, --as-written and the words of a launch to `set`, and returns the reader of
/// the target's own words. Options and nvcc's flags may stand anywhere among sources, up to "--". A
/// command takes all that follows its name.
Operands add_target(OptionSet& set, run::Target& target);

/// Adds the budgets of the target's launch file, once the options are parsed.
/// Throws an Error with the line.
void add_budgets_of(const run::Target& target, budget::Budgets& budgets);

}  // namespace warpsim::cli
