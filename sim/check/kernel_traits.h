// What a kernel's code shows of the ways in which its threads can work together.
#pragma once

#include <vector>

#include "sim/check/stamp.h"
#include "sim/isa/program.h"

namespace warpsim::check {

struct KernelTraits {
  /// Up to this distance, a thread can wait for one of two others without waiting for the second.
  Distance partial_sync = Distance::None;
  /// The reads before this may be followed by a compare-and-swap.
  isa::Pc swaps_end = 0;
  /// It is a kernel of CUB or Thrust whose blocks wait for the sums of those before them.
  bool looks_back = false;
  /// It is an OpenMP region of gcc's. A warp is one of its threads, whose lanes run in step and
  /// all make its accesses.
  bool warp_is_thread = false;
  /// By Pc, for such a region: the code of libgomp. It polls with plain loads,
  /// and lets each team set the same global variables. Neither is the user's to mend.
  std::vector<bool> is_run_time_library;
  /// It is Triton's. Where a block has fewer elements than threads, the spare threads repeat its
  /// loads, and a guard keeps them from its stores.
  bool repeats_loads = false;
  /// What a block does, or what the shadow keeps of that, may depend on how far the others are.
  bool links_blocks = false;
};

KernelTraits traits_of(const isa::Program& program);

}  // namespace warpsim::check
