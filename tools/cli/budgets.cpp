#include "tools/cli/budgets.h"

namespace warpsim::cli {

void add_budget_option(OptionSet& set, Budgets& budgets) {
  set.add({.name = "require",
           .value_name = "CONDITION",
           .help =
               "exit with 1 unless each launch meets it, as in 'shared_conflict_wavefronts == 0'; "
               "start with 'KERNEL:' for one kernel",
           .accept = [&](const std::string& text) { budgets.emplace_back(text); },
           .repeatable = true});
}

void add_budgets_of(const Target& target, Budgets& budgets) {
  if (!target.launch) {
    return;
  }
  for (const launch::Setting& requirement : target.launch->requirements) {
    launch::blaming(requirement, [&] { budgets.emplace_back(requirement.text); });
  }
}

}  // namespace warpsim::cli
