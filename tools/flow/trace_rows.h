// A trace as a person reads it: a row for each source line or instruction that some lanes ran, with
// what happened there, and the iterations of a loop folded.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "shared/profile/trace.h"
#include "tools/summary/machine_code.h"

namespace warpsim::flow {

struct TraceEvent {
  enum class Kind : uint8_t {
    Split,      // A branch parted `lanes` from the row's others.
    Predicate,  // The same in the PTX, but the machine code issues both sides under predicates.
    Exit,       // The same, but the machine code only lets one side's lanes end.
    Scatter,    // A jump sent the lanes to several places.
    Select,     // `lanes` took one value, and the others another.
    Guard,      // Only `lanes` carried the instruction out.
    Request,
    Barrier,
    BulkCopy,
    MbarrierTest,
    WarpgroupProduct,
  };

  Kind kind = Kind::Split;
  LaneMask lanes;
  const TraceRequest* request = nullptr;
  /// Of a split: the instructions at which `lanes` and the others went on, if they did.
  std::optional<uint32_t> next;
  std::optional<uint32_t> others_next;
};

struct TraceRow {
  enum class Kind : uint8_t {
    Code,
    Repeat,   // The `length` rows of code above came `count` more times.
    Missing,  // `count` instructions were not recorded.
  };

  Kind kind = Kind::Code;
  /// The one whose line the row shows.
  uint32_t instruction = 0;
  LaneMask lanes;
  /// Those of them that had been waiting here for the others.
  LaneMask joined;
  /// Those that issue it too, but that a predicate switches off.
  LaneMask off;
  std::vector<TraceEvent> events;
  uint64_t length = 0;
  uint64_t count = 0;
};

/// By source line, the lines of CUDA's headers count as the user's line that led to them. The rows
/// point into `trace`.
std::vector<TraceRow> rows_of(const Trace& trace, const KernelCode& code,
                              const summary::ContestedBranches& branches, bool by_instruction);

/// Leaves the first of the iterations that are alike in all but their values, and with `keep_last`
/// the last too.
std::vector<TraceRow> folded(std::vector<TraceRow> rows, const KernelCode& code,
                             bool by_instruction, bool keep_last);

}  // namespace warpsim::flow
