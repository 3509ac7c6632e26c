#include "sim/check/launch_checker.h"

#include <algorithm>
#include <deque>
#include <map>
#include <utility>

#include "sim/check/race_finder.h"

namespace warpsim::check {
namespace {

using events::AccessKind;
using isa::Opcode;
using isa::Order;
using isa::Space;

/// Past so many flags and counters, further ones share the last.
constexpr size_t kMostPoints = 1 << 20;

/// What an asynchronous copy writes, until someone has waited for it.
struct Flight {
  Shadow* shadow;
  uint64_t offset;
  uint64_t bytes;
  unsigned lane = 0;
  /// How many groups its thread has closed since; 0 while its own is open.
  uint32_t age = 0;
};

struct Mbarrier {
  SyncPoint* point = nullptr;
  Knowledge::Mark completed{};
  std::vector<Flight> arriving;
  std::vector<Flight> arrived;
};

struct WarpState {
  std::vector<Flight> flights;
  /// While some lanes wait for others: those that have accessed memory meanwhile.
  std::optional<LaneMask> busy;
  bool awaits_cluster = false;
};

struct BlockState {
  explicit BlockState(uint64_t shared_bytes) : shared(shared_bytes) {}

  BlockOrder order;
  Shadow shared;
  std::vector<WarpState> warps;
  uint32_t live_warps = 0;
  /// The latest access to its shared memory by each other block, until it has waited for that.
  std::map<Actor, Stamp> guests;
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

Reach reach_of(const isa::Instruction& instruction) {
  if (instruction.order == Order::Weak) {
    return Reach::Nobody;
  }
  if (instruction.scope == isa::Scope::Block) {
    return Reach::Block;
  }
  return instruction.scope == isa::Scope::Cluster ? Reach::Cluster : Reach::All;
}

bool releases(Order order) { return order == Order::Release || order >= Order::AcqRel; }
bool acquires(Order order) { return order == Order::Acquire || order >= Order::AcqRel; }

/// The word at `byte` of what a lane stored.
uint32_t stored_word(const events::RequestContents& contents, unsigned element_bytes,
                     uint64_t lane_bytes, unsigned lane, uint64_t byte) {
  if (element_bytes >= kWordBytes) {
    return contents.stored(lane, byte / element_bytes) >> (8 * (byte % element_bytes));
  }
  uint32_t word = 0;
  for (uint64_t at = byte; at < std::min(byte + kWordBytes, lane_bytes); at += element_bytes) {
    word |= contents.stored(lane, at / element_bytes) << (8 * (at - byte));
  }
  return word;
}

}  // namespace

class LaunchChecker::Worker final : public events::WarpObserver {
 public:
  Worker(Checker& checker, const std::shared_ptr<Command>& launch,
         std::vector<CommandPtr> unordered, const isa::Program& program, Dim3 cluster)
      : checker_(checker),
        launch_(launch),
        program_(program),
        cluster_blocks_(cluster.volume()),
        races_(*launch, program, cluster, std::move(unordered), findings_) {
    checker.keep(points_);
  }

  std::vector<Diagnostic> take_findings() { return findings_.take(); }
  events::Interests interests() const override {
    return {.instructions = false, .synchronization = true};
  }

  void on_warp(events::WarpId warp) override {
    warp_ = warp.warp;
    const Actor actor = launch_->first_actor + warp.block;
    if (block_ == nullptr || block_->order.actor() != actor) {
      enter(actor);
    }
  }

  void on_warp_end() override {
    std::erase_if(block_->guests,
                  [&](const auto& guest) { return block_->order.orders(guest.second, warp_, 0); });
    if (--block_->live_warps == 0) {
      for (const auto& guest : std::exchange(block_->guests, {})) {
        findings_.add_visit_to_ended_block({*launch_, guest.second});
      }
    }
    if (--cluster_->live_warps == 0) {
      spare_.push_back(std::move(clusters_.extract(cluster_id_).mapped()));
      block_ = nullptr;
    }
  }

  void on_request(const events::Request& request) override {
    if (std::optional<LaneMask>& busy = warp().busy;
        busy && !program_.origin_at(request.pc).in_library) {
      *busy |= request.pattern.lanes;
    }
    if (request.space == Space::Global) {
      const std::lock_guard lock(checker_.mutex());
      check(request);
    } else if (request.space == Space::Shared) {
      check(request);
    }
    strayed_ = {};
  }

  void on_span(const events::SpanAccess& span) override {
    const std::lock_guard lock(checker_.mutex());
    const bool stores = span.kind == AccessKind::Store;
    const bool flies = stores && span.space == Space::Shared &&
                       program_.code[span.pc].unit() == isa::Unit::Transfer;
    const std::optional<Place> place =
        place_of(span.space, span.address, span.bytes, stamp_of(span.pc, stores, flies));
    if (!place) {
      return;
    }
    // Its values are not known, so each thread's count as its own.
    access(*place, span.kind, span.lane, span.address, span.bytes,
           [&](uint64_t) { return place->visit.stamp.thread + span.lane; });
    if (flies) {
      bulk_flight_ = {&place->visit.shadow, span.address - place->start, span.bytes};
    }
  }

  void on_fault(isa::Pc /*pc*/, unsigned lane) override { strayed_ |= LaneMask::only(lane); }

  void on_fence(isa::Pc pc, LaneMask lanes) override {
    block_->order.fence(warp_, lanes, program_.code[pc].scope != isa::Scope::Block);
  }

  void on_waiting_for_lanes() override { warp().busy = warp().busy.value_or(LaneMask()); }

  void on_meeting(const events::Meeting& meeting) override {
    LaneMask named;
    for (const unsigned lane : meeting.lanes) {
      const LaneMask mask(meeting.masks[lane]);
      named |= mask;
      if (!mask.has(lane)) {
        findings_.add_lane_outside_mask(party(meeting.pc, warp_, lane), mask);
      }
    }
    if (const LaneMask missing = (named - meeting.lanes) & warp().busy.value_or(LaneMask());
        missing.any()) {
      findings_.add_missing_lane(party(meeting.pc, warp_, meeting.lanes.first()), missing.first());
    }
    if (!meeting.others_wait) {
      warp().busy.reset();
    }
    for (LaneMask left = meeting.lanes; left.any();) {
      const LaneMask group =
          (LaneMask(meeting.masks[left.first()]) & left) | LaneMask::only(left.first());
      block_->order.sync_warp(warp_, group, group == meeting.live);
      left -= group;
    }
  }

  void on_barrier_arrival(uint32_t number, LaneMask lanes) override {
    block_->order.arrive(warp_, lanes, named_barrier(number));
  }

  void on_barrier(const events::BarrierOpening& opening) override {
    check_places(opening.waiters);
    if (opening.is_whole) {
      return block_->order.pass_barrier();
    }
    SyncPoint& point = named_barrier(opening.number);
    for (const events::Waiter& waiter : opening.waiters) {
      block_->order.arrive(waiter.warp, waiter.lanes, point);
    }
    for (const events::Waiter& waiter : opening.waiters) {
      block_->order.acquire(waiter.warp, point.mark());
    }
  }

  void on_cluster_arrival(isa::Pc pc, LaneMask lanes) override {
    SyncPoint& barrier = point_in(cluster_->barrier);
    // A relaxed arrival passes on only what a fence has made ready.
    if (program_.code[pc].order == Order::Relaxed) {
      block_->order.release(warp_, barrier);
    } else {
      block_->order.arrive(warp_, lanes, barrier);
    }
  }

  void on_cluster_wait(bool is_open) override {
    if (!is_open) {
      warp().awaits_cluster = true;
    } else if (cluster_->opened.point != nullptr) {
      block_->order.acquire(warp_, cluster_->opened);
    }
  }

  void on_cluster_barrier(uint64_t first_block) override {
    ClusterState& cluster = *clusters_.at(first_block);
    cluster.opened = point_in(cluster.barrier).mark();
    for (BlockState& block : cluster.blocks) {
      for (uint32_t warp = 0; warp < block.warps.size(); ++warp) {
        if (std::exchange(block.warps[warp].awaits_cluster, false)) {
          block.order.acquire(warp, cluster.opened);
        }
      }
    }
  }

  void on_mbarrier(const events::MbarrierUse& use) override {
    Mbarrier& barrier = cluster_->mbarriers[with_rank(use.address)];
    SyncPoint& point = point_in(barrier.point);
    const Opcode opcode = program_.code[use.pc].opcode;
    check_readiness(use, opcode == Opcode::MbarrierInit);
    if (opcode == Opcode::MbarrierTest || opcode == Opcode::MbarrierTestParity) {
      return pass(barrier, use.lane);
    }
    if (opcode == Opcode::MbarrierArrive || opcode == Opcode::MbarrierDrop) {
      block_->order.arrive(warp_, LaneMask::only(use.lane), point);
    } else if (opcode == Opcode::AsyncArrive) {
      std::ranges::copy_if(warp().flights, std::back_inserter(barrier.arriving),
                           [&](const Flight& flight) { return flight.lane == use.lane; });
      std::erase_if(warp().flights, [&](const Flight& flight) { return flight.lane == use.lane; });
    } else if (bulk_flight_) {
      barrier.arriving.push_back(*std::exchange(bulk_flight_, std::nullopt));
    }
    if (use.completes_phase) {
      barrier.completed = point.mark();
      barrier.arrived.insert(barrier.arrived.end(), barrier.arriving.begin(),
                             barrier.arriving.end());
      barrier.arriving.clear();
    }
  }

  void on_copy_group(isa::Pc pc, LaneMask lanes, uint32_t pending) override {
    const Opcode opcode = program_.code[pc].opcode;
    std::erase_if(warp().flights, [&](Flight& flight) {
      if (!lanes.has(flight.lane)) {
        return false;
      }
      flight.age += opcode == Opcode::AsyncCommit ? 1 : 0;
      const bool lands =
          opcode == Opcode::AsyncWaitAll || (opcode == Opcode::AsyncWait && flight.age > pending);
      if (lands) {
        land(flight, flight.lane);
      }
      return lands;
    });
  }

 private:
  /// Memory with its shadow. An address less `start` is an offset in that.
  struct Place {
    Visit visit;
    uint64_t start;
    bool may_be_unset;
  };

  WarpState& warp() { return block_->warps[warp_]; }

  Party party(isa::Pc pc, uint32_t warp, unsigned lane) const {
    return {*launch_,
            {.actor = block_->order.actor(),
             .thread = warp * kWarpSize + lane,
             .pc = std::min(pc, Stamp::kLastPc)}};
  }

  Stamp stamp_of(isa::Pc pc, bool writes, bool flies) const {
    Stamp stamp = party(pc, warp_, 0).stamp;
    stamp.time = flies ? kInFlight : block_->order.time();
    stamp.writes = writes ? 1 : 0;
    stamp.reach = static_cast<uint32_t>(reach_of(program_.code[pc]));
    return stamp;
  }

  void enter(Actor actor) {
    const auto [id, rank] = races_.place_of(actor);
    std::unique_ptr<ClusterState>& cluster = clusters_[id];
    if (!cluster) {
      cluster = fresh_cluster();
    }
    cluster_ = cluster.get();
    cluster_id_ = id;
    rank_ = rank;
    block_ = &cluster->blocks[rank];
    if (block_->order.actor() != actor) {
      block_->order.start(actor, launch_->shape.warps_per_block());
      block_->warps.assign(launch_->shape.warps_per_block(), {});
    }
  }

  std::unique_ptr<ClusterState> fresh_cluster() {
    if (spare_.empty()) {
      spare_.push_back(std::make_unique<ClusterState>());
      for (uint32_t rank = 0; rank < cluster_blocks_; ++rank) {
        spare_.back()->blocks.emplace_back(program_.shared.dynamic.address +
                                           launch_->shape.dynamic_shared_bytes);
      }
    }
    std::unique_ptr<ClusterState> cluster = std::move(spare_.back());
    spare_.pop_back();
    *cluster = {std::move(cluster->blocks),
                uint64_t{cluster_blocks_} * launch_->shape.warps_per_block()};
    for (BlockState& block : cluster->blocks) {
      for (const isa::SharedArray& array : program_.shared.arrays) {
        block.shared.mark(array.address, array.bytes, false);
      }
      block.shared.mark(program_.shared.dynamic.address, launch_->shape.dynamic_shared_bytes,
                        false);
      block.live_warps = launch_->shape.warps_per_block();
      block.shared.mark(0, isa::SharedLayout::kReservedBytes, true);
    }
    return cluster;
  }

  uint64_t with_rank(uint64_t address) const {
    return isa::SharedLayout::rank_at(address) ? address
                                               : isa::SharedLayout::in_block(rank_, address);
  }

  SyncPoint& point_in(SyncPoint*& slot) {
    if (slot == nullptr) {
      slot = points_->size() < kMostPoints ? &points_->emplace_back() : &points_->back();
    }
    return *slot;
  }

  /// No word of the reserved shared memory lies at an odd address, so those stand for barriers.
  SyncPoint& named_barrier(uint32_t number) {
    return point_in(cluster_->points[with_rank(2 * number + 1)]);
  }

  /// Nothing where the bytes are not all in one piece of memory that has a shadow.
  std::optional<Place> place_of(Space space, uint64_t address, uint64_t bytes, const Stamp& stamp) {
    if (space == Space::Shared) {
      const uint32_t rank = isa::SharedLayout::rank_at(address).value_or(rank_);
      const uint64_t offset = address % isa::SharedLayout::kBlockSpan;
      if (rank >= cluster_blocks_ || bytes > block_->shared.bytes() ||
          offset > block_->shared.bytes() - bytes) {
        return std::nullopt;
      }
      if (BlockState& owner = cluster_->blocks[rank]; owner.live_warps == 0) {
        findings_.add_visit_to_ended_block({*launch_, stamp});
      } else if (rank != rank_ && program_.code[stamp.pc].unit() == isa::Unit::Memory) {
        owner.guests[stamp.actor] = stamp;
      }
      return Place{
          {block_->order, stamp, cluster_->blocks[rank].shared, nullptr}, address - offset, true};
    }
    if (space != Space::Global) {
      return std::nullopt;
    }
    auto known =
        std::ranges::find_if(recent_, [&](const auto& one) { return one->holds(address, 1); });
    if (known == recent_.end()) {
      std::shared_ptr<Tracked> tracked = checker_.tracked_at(address);
      if (!tracked) {
        return std::nullopt;
      }
      recent_.resize(std::min<size_t>(recent_.size(), kWarpSize));
      known = recent_.insert(recent_.begin(), std::move(tracked));
    }
    Tracked& tracked = **known;
    if (!tracked.holds(address, bytes)) {
      return std::nullopt;
    }
    return Place{{block_->order, stamp, tracked.shadow, &tracked.allocation},
                 tracked.allocation.address,
                 tracked.allocation.starts_unset};
  }

  void check(const events::Request& request) {
    const isa::Instruction& instruction = program_.code[request.pc];
    const bool writes = request.kind != AccessKind::Load;
    const bool flies = writes && instruction.opcode == Opcode::AsyncCopy;
    const LaneMask lanes = request.pattern.lanes - strayed_;
    const Stamp stamp = stamp_of(request.pc, writes, flies);
    const unsigned element_bytes = isa::bytes_of(request.contents->element_type());
    const auto check_lane = [&](const Place& place, unsigned lane) {
      const uint64_t address = request.address(lane);
      const bool replaces = instruction.combine == isa::Combine::Exch;
      access(place, replaces ? AccessKind::Store : request.kind, lane, address, request.bytes,
             [&](uint64_t byte) {
               return stored_word(*request.contents, element_bytes, request.bytes, lane, byte);
             });
      if (flies) {
        warp().flights.push_back({&place.visit.shadow, address - place.start, request.bytes, lane});
      }
    };
    const uint64_t extent = request.pattern.span + request.bytes;
    if (std::optional<Place> place = place_of(request.space, request.base, extent, stamp)) {
      place->may_be_unset = place->may_be_unset &&
                            (extent > kWarpSize * kLineBytes ||
                             !place->visit.shadow.all_set(request.base - place->start, extent));
      for (const unsigned lane : lanes) {
        check_lane(*place, lane);
      }
    } else {
      for (const unsigned lane : lanes) {
        if (const std::optional<Place> own =
                place_of(request.space, request.address(lane), request.bytes, stamp)) {
          check_lane(*own, lane);
        }
      }
    }
    if (stamp.is_strong()) {
      synchronize(request, instruction);
    }
  }

  template <class Value>
  void access(const Place& place, AccessKind kind, unsigned lane, uint64_t address, uint64_t bytes,
              Value value) {
    const Visit& visit = place.visit;
    const uint64_t offset = address - place.start;
    if (place.may_be_unset) {
      if (kind != AccessKind::Store && !visit.shadow.any_set(offset, bytes)) {
        Stamp reader = visit.stamp;
        reader.thread += lane;
        findings_.add_unset_read({*launch_, reader}, visit.allocation == nullptr,
                                 [&] { return races_.spot_of(visit, offset); });
      }
      if (kind != AccessKind::Load) {
        visit.shadow.mark(offset, bytes, true);
      }
    }
    races_.access(visit, lane, offset, bytes, value);
    if (visit.allocation != nullptr && races_.has_transfers_to_meet()) {
      races_.meet_transfers(visit, lane, address, bytes);
    }
  }

  /// An atomic acquires by itself, as everyday locks and counters have no fence after it.
  void synchronize(const events::Request& request, const isa::Instruction& instruction) {
    BlockOrder& order = block_->order;
    const bool writes = request.kind != AccessKind::Load;
    if (writes && releases(instruction.order)) {
      order.fence(warp_, request.pattern.lanes, instruction.scope != isa::Scope::Block);
    }
    const bool publishes = writes && order.can_release(warp_);
    if (!publishes &&
        (request.space == Space::Shared ? cluster_->points.empty() : checker_.points().empty())) {
      return;
    }
    for (const unsigned lane : request.pattern.lanes) {
      SyncPoint* point = point_at(request.space, request.address(lane), publishes);
      if (point == nullptr) {
        continue;
      }
      if (instruction.opcode == Opcode::Atomic || acquires(instruction.order)) {
        order.acquire(warp_, point->mark());
      } else if (!writes) {
        order.observe(warp_, point->mark());
      }
      if (publishes) {
        order.release(warp_, *point);
      }
    }
  }

  SyncPoint* point_at(Space space, uint64_t address, bool makes) {
    const uint64_t word = address - address % kWordBytes;
    if (space == Space::Shared) {
      const auto found = cluster_->points.find(with_rank(word));
      return found != cluster_->points.end() ? found->second
             : makes                         ? &point_in(cluster_->points[with_rank(word)])
                                             : nullptr;
    }
    std::unordered_map<uint64_t, SyncPoint>& points = checker_.points();
    const auto found = points.find(word);
    if (found != points.end()) {
      return &found->second;
    }
    return points.size() >= kMostPoints ? &points[0] : makes ? &points[word] : nullptr;
  }

  /// Makes a copy's write that of the thread which has waited for it.
  void land(const Flight& flight, unsigned lane) {
    for (uint64_t word = flight.offset / kWordBytes;
         word < (flight.offset + flight.bytes) / kWordBytes; ++word) {
      if (Stamp& stamp = flight.shadow->write(word).stamp; stamp.time == kInFlight) {
        stamp.actor = block_->order.actor();
        stamp.thread = warp_ * kWarpSize + lane;
        stamp.time = block_->order.time();
      }
    }
  }

  /// Initializing an mbarrier is a plain write, which must come before every use.
  void check_readiness(const events::MbarrierUse& use, bool initializes) {
    Stamp stamp = stamp_of(use.pc, initializes, false);
    stamp.reach = static_cast<uint32_t>(Reach::Nobody);
    if (const auto place = place_of(Space::Shared, use.address, sizeof(uint64_t), stamp)) {
      access(*place, initializes ? AccessKind::Store : AccessKind::Load, use.lane, use.address,
             sizeof(uint64_t), [](uint64_t) { return 0U; });
    }
  }

  void pass(Mbarrier& barrier, unsigned lane) {
    if (!barrier.arrived.empty()) {
      for (const Flight& flight : std::exchange(barrier.arrived, {})) {
        land(flight, lane);
      }
      block_->order.arrive(warp_, LaneMask::only(lane), *barrier.point);
      barrier.completed = barrier.point->mark();
    }
    if (barrier.completed.point != nullptr) {
      block_->order.acquire(warp_, barrier.completed);
    }
  }

  /// The compiler may copy a barrier, so those of one place in the source are the same.
  void check_places(std::span<const events::Waiter> waiters) {
    const auto is_plain = [&](const events::Waiter& waiter) {
      const isa::Instruction& barrier = program_.code[waiter.pc];
      const bool has_count =
          barrier.sources.size() > 1 && barrier.sources[1].storage == isa::Storage::Word;
      return barrier.has(isa::Flag::Aligned) && !has_count &&
             !program_.origin_at(waiter.pc).in_library;
    };
    const events::Waiter& first = waiters.front();
    for (const events::Waiter& other : waiters) {
      if (other.pc != first.pc && is_plain(first) && is_plain(other) &&
          program_.location_at(other.pc) != program_.location_at(first.pc)) {
        return findings_.add_split_barrier(party(first.pc, first.warp, first.lanes.first()),
                                           party(other.pc, other.warp, other.lanes.first()));
      }
    }
  }

  Checker& checker_;
  const CommandPtr launch_;
  const isa::Program& program_;
  const uint32_t cluster_blocks_;
  Findings findings_;
  RaceFinder races_;
  /// Those in shared memory, and the barriers.
  std::shared_ptr<std::deque<SyncPoint>> points_ = std::make_shared<std::deque<SyncPoint>>();
  std::unordered_map<uint64_t, std::unique_ptr<ClusterState>> clusters_;
  std::vector<std::unique_ptr<ClusterState>> spare_;
  std::vector<std::shared_ptr<Tracked>> recent_;

  uint64_t cluster_id_ = 0;
  ClusterState* cluster_ = nullptr;
  uint32_t rank_ = 0;
  BlockState* block_ = nullptr;
  uint32_t warp_ = 0;
  /// The lanes of the coming request that reached no memory.
  LaneMask strayed_;
  std::optional<Flight> bulk_flight_;
};

LaunchChecker::LaunchChecker(Checker& checker, Work launch, const events::CommandSet& after,
                             const events::CommandSet& settled, const isa::Program& program,
                             Dim3 cluster) {
  const std::lock_guard lock(checker.mutex());
  const auto command = std::make_shared<Command>(Command{std::move(launch)});
  std::vector<CommandPtr> unordered = checker.begin(command, after, settled);
  worker_ = std::make_unique<Worker>(checker, command, std::move(unordered), program, cluster);
}

LaunchChecker::~LaunchChecker() = default;

events::WarpObserver& LaunchChecker::add_worker() { return *worker_; }

std::vector<Diagnostic> LaunchChecker::take_findings() { return worker_->take_findings(); }

}  // namespace warpsim::check
