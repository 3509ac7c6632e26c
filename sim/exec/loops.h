// Tells loops that work from loops that wait. A warp in a waiting loop must let others run, and
// when all wait, that is a deadlock; a long loop that merely counts must be mistaken for neither.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/isa/program.h"

namespace warpsim::exec {

enum class LoopKind : uint8_t {
  None,
  /// Its branches do not depend on what it reads.
  Working,
  /// They depend on what it reads, but also on values of its own, as in a wait with a time limit.
  MayWait,
  /// They depend on nothing that the loop itself changes: only another thread can end it.
  Waiting,
  /// Part of one round of a waiting loop.
  InsideWaiting,
};

/// For each Pc: the kind of the loop that a backward branch there closes.
std::vector<LoopKind> classify_loops(const isa::Program& program);

bool reads_time(const isa::Instruction& instruction);

}  // namespace warpsim::exec
