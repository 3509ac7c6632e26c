// Finds the way through the machine code that best explains the PTX blocks that a lane ran.
//
// It is Viterbi's algorithm. The cost of a way is its errors: anchors that the lane did not run,
// and blocks that it ran with no anchor on the way. Of equal ways the one with the fewest blocks
// wins, so an unrolled loop is preferred to its remainder. The sets of candidates recur, and each
// step between two sets is worked out once, so a lane costs one look into a table for each block.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "sim/listing/anchors.h"

namespace warpsim::listing {

/// The blocks that a lane runs, in order.
using Route = std::vector<BlockId>;

class Aligner {
 public:
  /// Both must outlive it.
  Aligner(const Code& code, const Anchors& anchors);

  /// From now on, so many steps may be worked out.
  void allow_searches(uint64_t count) { searches_left_ = count; }
  /// `ptx_blocks` has only those with anchors. Gives nothing if no way leads to an exit, or if the
  /// searches run out.
  std::optional<Route> route_of(std::span<const isa::BlockId> ptx_blocks);

 private:
  /// Indices into `stacks_`, `states_` and `steps_`.
  using StackId = uint32_t;
  using StateId = uint32_t;
  using StepId = uint32_t;

  struct Cost {
    int32_t errors = 0;
    int32_t length = 0;

    auto operator<=>(const Cost&) const = default;
  };

  /// A block, with the calls that it is inside of.
  struct Node {
    BlockId block = 0;
    StackId stack = 0;

    auto operator<=>(const Node&) const = default;
  };

  /// Where a lane may be.
  struct Place {
    Node node;
    /// For each anchor of the block: how many of its copies the lane has passed.
    std::vector<uint32_t> passed;

    auto operator<=>(const Place&) const = default;
  };

  /// The cheapest comes first, and the costs are relative to it.
  using State = std::vector<std::pair<Cost, Place>>;

  /// How a candidate follows from one of the state before.
  struct Link {
    uint32_t from = 0;
    Route entered;

    auto operator<=>(const Link&) const = default;
  };

  struct Step {
    StateId to = 0;
    std::vector<Link> links;
  };

  struct Stack {
    StackId outer = 0;
    BlockId return_to = 0;
    uint32_t depth = 0;
  };

  class Search;

  void start_afresh();
  StateId id_of(State state);
  StackId push(StackId outer, BlockId return_to);
  StepId step_from(StateId state, isa::BlockId ptx_block);

  const Code& code_;
  const Anchors& anchors_;
  std::vector<Stack> stacks_;
  std::map<std::pair<StackId, BlockId>, StackId> stack_ids_;
  std::map<State, StateId> state_ids_;
  std::vector<const State*> states_;
  /// By the state that they start from.
  std::vector<std::vector<std::pair<isa::BlockId, StepId>>> known_steps_;
  std::vector<Step> steps_;
  uint64_t searches_left_ = 0;
};

}  // namespace warpsim::listing
