// The parts of advise() that read a kernel's detail. Both need a summary that has code.
#pragma once

#include <vector>

#include "tools/analysis/advice.h"

namespace warpsim::analysis {

std::vector<Advice> advise_on_accesses(const KernelSummary& summary);
std::vector<Advice> advise_on_branches(const KernelSummary& summary);

/// `part` over `whole`, or 0 where there is no whole.
template <class Part, class Whole>
double share_of(Part part, Whole whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace warpsim::analysis
