#include "sim/listing/aligner.h"

#include <algorithm>
#include <functional>
#include <queue>
#include <set>
#include <utility>

namespace warpsim::listing {
namespace {

/// As a PTX block, the end of the lane's run. As a machine block, where its exit leads.
constexpr uint32_t kEnd = UINT32_MAX;
/// A candidate is dropped once it has so many more errors than the best that matched last.
constexpr int32_t kBeam = 2;
constexpr size_t kMostCandidates = 24;
/// Differences in length count up to this, which keeps the number of states finite.
constexpr int32_t kLongestLead = 8;
constexpr uint32_t kDeepestStack = 256;
constexpr size_t kMostNodes = 1 << 14;
constexpr size_t kMostSteps = 1 << 16;

}  // namespace

/// One step: from each candidate, the cheapest ways to an anchor of the lane's next PTX block.
class Aligner::Search {
 public:
  Search(Aligner& aligner, isa::BlockId wanted)
      : aligner_(aligner), code_(aligner.code_), wanted_(wanted) {}

  Step run(const State& state) {
    for (uint32_t from = 0; from < state.size(); ++from) {
      const auto& [cost, place] = state[from];
      if (Place next = place; pass_anchor(next)) {
        match(std::move(next), {cost, {from}});
      }
      if (wanted_ != kEnd) {
        keep(place, {{cost.errors + 1, cost.length}, {from}});
      }
      leave(place, {cost, {from}});
    }
    std::set<Node> entered;
    while (!open_.empty() && entered.size() < kMostNodes &&
           open_.top().first.cost.errors <= best_errors_ + kBeam) {
      const auto [way, node] = open_.top();
      open_.pop();
      if (entered.insert(node).second) {
        enter(node, way);
      }
    }
    return conclude();
  }

 private:
  struct Way {
    Cost cost;
    /// Of two that cost the same, the one with the lower blocks wins, so a branch is not taken
    /// without a reason.
    Link link;

    auto operator<=>(const Way&) const = default;
  };

  const std::vector<Anchor>& anchors_in(BlockId block) const {
    return aligner_.anchors_.in_block[block];
  }

  bool pass_anchor(Place& place) const {
    const std::vector<Anchor>& anchors = anchors_in(place.node.block);
    for (size_t index = 0; index < anchors.size(); ++index) {
      if (anchors[index].ptx_block == wanted_) {
        return ++place.passed[index] <= anchors[index].required + anchors[index].optional;
      }
    }
    return false;
  }

  void keep(Place place, const Way& way) {
    const auto [entry, is_new] = found_.try_emplace(std::move(place), way);
    entry->second = std::min(entry->second, way);
  }

  void match(Place place, const Way& way) {
    if (!best_match_ || way < found_.at(*best_match_)) {
      best_match_ = place;
    }
    best_errors_ = std::min(best_errors_, way.cost.errors);
    keep(std::move(place), way);
  }

  void enter(Node node, const Way& way) {
    if (node.block == kEnd) {
      if (wanted_ == kEnd) {
        match({node}, way);
      }
      return;
    }
    const Place place{node, std::vector<uint32_t>(anchors_in(node.block).size())};
    if (Place next = place; pass_anchor(next)) {
      match(std::move(next), way);
    }
    leave(place, way);
  }

  void leave(const Place& place, Way way) {
    const auto [id, stack] = place.node;
    const std::vector<Anchor>& anchors = anchors_in(id);
    for (size_t index = 0; index < anchors.size(); ++index) {
      way.cost.errors += static_cast<int32_t>(
          anchors[index].required - std::min(anchors[index].required, place.passed[index]));
    }
    const Block& block = code_.blocks[id];
    const Instruction& last = code_.last_of(id);
    const Stack calls = aligner_.stacks_[stack];
    for (const BlockId next : block.successors) {
      if (block.callees.empty() || last.guarded()) {
        go({next, stack}, way, next <= id);
      }
    }
    for (const BlockId callee : block.callees) {
      if (calls.depth < kDeepestStack && !block.successors.empty()) {
        go({callee, aligner_.push(stack, id + 1)}, way, code_.blocks[callee].starts_subroutine);
      }
    }
    if (last.kind() == Kind::Return && calls.depth > 0) {
      go({calls.return_to, calls.outer}, way, false);
    } else if (last.kind() == Kind::Return || last.kind() == Kind::Exit) {
      open_.emplace(std::move(way), Node{kEnd});
    }
  }

  void go(Node node, Way way, bool is_detour) {
    way.cost.length += (is_detour ? 1 : 0) + (anchors_in(node.block).empty() ? 0 : 1);
    way.link.entered.push_back(node.block);
    open_.emplace(std::move(way), node);
  }

  Step conclude() {
    std::vector<std::pair<Way, Place>> sorted;
    for (auto& [place, way] : found_) {
      if (way.cost.errors <= best_errors_ + kBeam) {
        sorted.emplace_back(std::move(way), place);
      }
    }
    std::ranges::sort(sorted);
    if (sorted.size() > kMostCandidates) {
      // Those that lag behind may look better for a while, but only this one is sure to go on.
      const auto matched = std::ranges::find_if(
          sorted, [&](const auto& each) { return each.second == best_match_; });
      if (matched != sorted.end() &&
          std::cmp_greater_equal(matched - sorted.begin(), kMostCandidates)) {
        sorted[kMostCandidates - 1] = std::move(*matched);
      }
      sorted.resize(kMostCandidates);
    }
    State state;
    Step step;
    for (auto& [way, place] : sorted) {
      const Cost best = sorted.front().first.cost;
      const int32_t lead = std::clamp(way.cost.length - best.length, -kLongestLead, kLongestLead);
      state.emplace_back(Cost{way.cost.errors - best.errors, lead}, std::move(place));
      step.links.push_back(std::move(way.link));
    }
    step.to = aligner_.id_of(std::move(state));
    return step;
  }

  using Open = std::pair<Way, Node>;

  Aligner& aligner_;
  const Code& code_;
  const isa::BlockId wanted_;
  std::priority_queue<Open, std::vector<Open>, std::greater<>> open_;
  std::map<Place, Way> found_;
  std::optional<Place> best_match_;
  int32_t best_errors_ = INT32_MAX - kBeam;
};

Aligner::Aligner(const Code& code, const Anchors& anchors) : code_(code), anchors_(anchors) {
  start_afresh();
}

void Aligner::start_afresh() {
  stacks_ = {{}};
  stack_ids_.clear();
  state_ids_.clear();
  states_.clear();
  known_steps_.clear();
  steps_.clear();
  id_of({{Cost{}, Place{.passed = std::vector<uint32_t>(anchors_.in_block.front().size())}}});
}

Aligner::StateId Aligner::id_of(State state) {
  const auto [entry, is_new] = state_ids_.try_emplace(std::move(state), states_.size());
  if (is_new) {
    states_.push_back(&entry->first);
    known_steps_.emplace_back();
  }
  return entry->second;
}

Aligner::StackId Aligner::push(StackId outer, BlockId return_to) {
  const auto [entry, is_new] = stack_ids_.try_emplace({outer, return_to}, stacks_.size());
  if (is_new) {
    stacks_.push_back({outer, return_to, stacks_[outer].depth + 1});
  }
  return entry->second;
}

Aligner::StepId Aligner::step_from(StateId state, isa::BlockId ptx_block) {
  for (const auto& [known, step] : known_steps_[state]) {
    if (known == ptx_block) {
      return step;
    }
  }
  --searches_left_;
  steps_.push_back(Search(*this, ptx_block).run(*states_[state]));
  return known_steps_[state].emplace_back(ptx_block, steps_.size() - 1).second;
}

std::optional<Route> Aligner::route_of(std::span<const isa::BlockId> ptx_blocks) {
  if (steps_.size() > kMostSteps) {
    start_afresh();
  }
  std::vector<StepId> taken;
  taken.reserve(ptx_blocks.size() + 1);
  StateId state = 0;
  for (size_t index = 0; index <= ptx_blocks.size(); ++index) {
    if (searches_left_ == 0) {
      return std::nullopt;
    }
    taken.push_back(step_from(state, index < ptx_blocks.size() ? ptx_blocks[index] : kEnd));
    state = steps_[taken.back()].to;
  }
  if (states_[state]->empty()) {
    return std::nullopt;
  }
  Route route;
  route.reserve(taken.size());
  uint32_t candidate = 0;
  for (auto step = taken.rbegin(); step != taken.rend(); ++step) {
    const Link& link = steps_[*step].links[candidate];
    for (auto block = link.entered.rbegin(); block != link.entered.rend(); ++block) {
      route.push_back(*block);
    }
    candidate = link.from;
  }
  route.push_back(0);
  std::ranges::reverse(route);
  return route;
}

}  // namespace warpsim::listing
