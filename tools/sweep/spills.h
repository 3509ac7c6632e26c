// Registers that ptxas moved to local memory. The PTX has no such loads and stores, and a cubin
// does not tell them from local arrays, so only ptxas's own warning knows.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace warpsim::sweep {

/// The flag that makes ptxas say it.
inline constexpr const char* kWarnOnSpills = "--warn-on-spills";

/// The bytes of the spilling instructions in a function's code, however often they run.
struct Spill {
  uint64_t store_bytes = 0;
  uint64_t load_bytes = 0;

  bool any() const { return store_bytes != 0 || load_bytes != 0; }
  bool operator==(const Spill&) const = default;
};

struct CompilerWarnings {
  /// By mangled name.
  std::map<std::string, Spill> spills;
  /// The lines that are about something else.
  std::string rest;
};

CompilerWarnings read_warnings(std::string_view text);

}  // namespace warpsim::sweep
