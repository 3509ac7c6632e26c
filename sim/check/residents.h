// What the checker keeps of the blocks that have begun and not ended, and which warp runs now.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <unordered_map>
#include <vector>

#include "sim/check/checker.h"
#include "sim/check/deferred_reads.h"
#include "sim/check/lane_history.h"
#include "sim/check/unset_state.h"

namespace warpsim::check {

/// Which blocks of a launch form clusters.
class ClusterLayout {
 public:
  struct Position {
    /// A cluster goes by its first block.
    Actor cluster;
    uint32_t rank;
  };

  ClusterLayout(const Work& launch, Dim3 cluster)
      : launch_(launch), cluster_(cluster), blocks_(cluster.volume()) {}

  uint32_t blocks() const { return blocks_; }
  Position position_of(Actor block) const;

 private:
  const Work& launch_;
  const Dim3 cluster_;
  const uint32_t blocks_;
};

/// What an asynchronous copy accesses, until someone has waited for it.
struct PendingCopy {
  Shadow* shadow;
  uint64_t offset;
  uint64_t bytes;
  unsigned lane = 0;
  isa::AsyncGroup group = isa::AsyncGroup::Copies;
  bool writes = true;
  /// How many groups its thread has closed since; 0 while its own is open.
  uint32_t age = 0;
  /// The owner of a shadow of global memory.
  std::shared_ptr<Tracked> tracked;
};

struct Mbarrier {
  SyncPoint* point = nullptr;
  Knowledge::Mark completed{};
  std::vector<PendingCopy> arriving;
  std::vector<PendingCopy> arrived;
};

struct WarpState {
  std::vector<PendingCopy> pending_copies;
  /// While some lanes wait for others: those that have accessed memory meanwhile.
  std::optional<LaneMask> busy;
  bool awaits_cluster = false;
  bool has_started = false;
  LaneHistory history;
  UnsetState unset;
};

struct BlockState {
  /// No limit on overflow tables is needed in so little memory.
  explicit BlockState(uint64_t shared_bytes) : shared(shared_bytes, shared_bytes) {}

  BlockOrder order;
  Shadow shared;
  DeferredReads deferred;
  std::vector<WarpState> warps;
  uint32_t live_warps = 0;
  /// The latest access to its shared memory by each other block, until it has waited for that.
  std::map<Actor, Stamp> guests;
  /// By the word of shared memory to which an unset value was stored.
  std::unordered_map<uint64_t, Provenance> provenances;
  /// The allocations to which it has stored in an algorithm of CUB or Thrust.
  std::vector<uint64_t> worked_on;
  /// Its reads of unset shared or local memory that have become findings.
  std::set<isa::Pc> unset_reads;
  /// As of the last barrier of them all.
  uint32_t live_threads = 0;
};

struct ClusterState {
  std::deque<BlockState> blocks;
  uint64_t live_warps = 0;
  SyncPoint* barrier = nullptr;
  Knowledge::Mark opened{};
  /// By shared address, with the block's rank.
  std::unordered_map<uint64_t, SyncPoint*> points;
  std::map<uint64_t, Mbarrier> mbarriers;
};

class Residents {
 public:
  Residents(const Work& launch, const isa::SharedLayout& shared, const ClusterLayout& clusters)
      : launch_(launch), shared_(shared), layout_(clusters) {}

  void enter(events::WarpId warp);
  /// The current warp has ended.
  void leave();

  ClusterState& cluster_from(uint64_t first_block) const;
  ClusterState& cluster() const { return *cluster_; }
  uint32_t rank() const { return position_.rank; }
  BlockState& block() const { return *block_; }
  BlockOrder& order() const { return block_->order; }
  uint32_t warp_index() const { return warp_; }
  WarpState& warp() const { return block_->warps[warp_]; }

  /// A thread of the current block, at an instruction.
  Accessor accessor(isa::Pc pc, uint32_t warp, unsigned lane) const {
    return {launch_, {order().actor(), warp * kWarpSize + lane, pc}};
  }

 private:
  void enter_block(Actor actor);
  std::unique_ptr<ClusterState> fresh_cluster();
  void clear(BlockState& block) const;

  const Work& launch_;
  const isa::SharedLayout& shared_;
  const ClusterLayout& layout_;
  std::unordered_map<Actor, std::unique_ptr<ClusterState>> clusters_;
  std::vector<std::unique_ptr<ClusterState>> spare_;

  ClusterLayout::Position position_{};
  ClusterState* cluster_ = nullptr;
  BlockState* block_ = nullptr;
  uint32_t warp_ = 0;
};

}  // namespace warpsim::check
