// What a measurement tells the user where it could not get everything.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cuda/measure/checked.h"
#include "shared/diagnostic.h"

namespace warpsim::cuda::notes {

/// The counters cannot be read at all; for want of permission, it says what to ask for.
Diagnostic no_counters(const CallFailure& failure);
/// `reason` ends the sentence "Its counters were not read, because ...".
Diagnostic not_counted(const std::string& kernel, const std::string& reason);
Diagnostic graph_not_counted();
/// `reason` follows a colon.
Diagnostic absent(const std::vector<std::string>& metrics, const std::string& reason);
Diagnostic fault(const std::string& kernel, CUresult result);
Diagnostic failure(const std::string& text);

}  // namespace warpsim::cuda::notes
