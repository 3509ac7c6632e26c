// What would help against each problem, in the terms of the language that the line is written in.
#pragma once

#include <string>

#include "tools/advice/advice.h"
#include "tools/summary/kernel_summary.h"

namespace warpsim::words {

std::string remedy_for(const advice::Advice& advice, const summary::KernelSummary& summary);

}  // namespace warpsim::words
