// A program as the interpreter runs it: steps bound to their handlers, grouped into basic blocks.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "sim/events/observer.h"
#include "sim/exec/register_layout.h"
#include "sim/isa/program.h"
#include "sim/numeric/lane_function.h"

namespace warpsim::exec {

inline constexpr size_t kHostLineBytes = 64;

struct Context;
struct Step;

/// Carries out one instruction for `lanes`, of which there is at least one.
using Handler = void (*)(Context& context, const Step& step, LaneMask lanes);

/// What the common handlers need of an instruction, in one line of the host's cache.
struct alignas(kHostLineBytes) Step {
  Handler handler = nullptr;
  Location result;
  std::array<Location, 3> sources;
  int64_t displacement = 0;
  isa::Pc pc = 0;
  /// For a memory access: the index of the AccessSite that each worker keeps for it.
  uint32_t site = 0;
  const isa::Instruction* instruction = nullptr;
};

/// What only the rarer handlers need.
struct StepExtra {
  /// The handler behind the guard, for an instruction that has one.
  Handler unguarded = nullptr;
  /// The handler behind the look at its operands, for an instruction with a slow path.
  Handler unchecked = nullptr;
  numeric::LaneFunction lane_function = nullptr;
  Location guard;
  events::RegisterFilter registers = 0;
  /// It is an atomic whose result nothing reads.
  bool only_writes = false;
  /// What a tensor-core instruction worked out as it was bound. Its handler knows the type.
  std::shared_ptr<const void> plan;
};

/// An isa::BasicBlock, with what the hot loop needs of it.
struct BoundBlock {
  enum class Last : uint8_t {
    Step,     // Nothing special: the next block follows.
    Branch,   // To `target`, under `guard`.
    Barrier,  // A __syncthreads().
    Exit,
    Other,  // A call, a return, another barrier and their like.
  };

  /// Those that have to be carried out here.
  std::span<const Step> steps;
  isa::Pc end = 0;
  isa::Pc target = 0;
  Last last = Last::Step;
  /// Set where the branch goes backward.
  isa::LoopKind loop = isa::LoopKind::None;
  Location guard;
};

struct Code {
  const isa::Program& program;
  HoistedRegisters hoisted;
  RegisterLayout layout;
  /// Those that are carried out in place, and those whose results last from block to block.
  std::vector<Step> steps;
  std::vector<Step> hoisted_steps;
  /// Both by Pc; a block by that of its first instruction.
  std::vector<StepExtra> extras;
  std::vector<BoundBlock> blocks;
  uint32_t site_count = 0;
  bool reads_clock = false;
  /// Whether it has a compare-and-swap.
  bool has_swaps = false;
  bool may_use_shared_memory = false;
  bool has_cluster_barrier = false;
  bool may_use_stack = false;
  /// Whether any loop might wait for memory, so that strong reads have to be watched.
  bool may_poll = false;
  /// Whether lanes can be found to wait in one, short of running for very long.
  bool may_yield = false;

  /// Whether lanes in such a loop always go on to its next iteration while their time slice lasts.
  bool only_works(isa::LoopKind loop) const {
    return loop == isa::LoopKind::Working || (loop == isa::LoopKind::MayWait && !may_yield);
  }
};

}  // namespace warpsim::exec
