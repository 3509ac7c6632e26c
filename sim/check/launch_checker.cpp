// Hands a launch's events to the parts that check them, and follows what they order.
#include "sim/check/launch_checker.h"

#include <algorithm>
#include <deque>
#include <mutex>
#include <utility>

#include "sim/check/access_checker.h"
#include "sim/check/skipped_barriers.h"
#include "sim/check/sync_misuse.h"

namespace warpsim::check {
namespace {

using events::AccessKind;
using isa::Opcode;
using isa::Order;
using isa::Space;

/// Past so many flags and counters, further ones share the last.
constexpr size_t kMostPoints = 1 << 20;
/// A bulk store that nothing waits for counts as done after so many later groups.
constexpr uint32_t kMostGroupsInFlight = 64;

/// Waking a worker and setting it up takes as long as checking so many instructions of a warp.
constexpr uint64_t kInstructionsPerWorker = 4096;

struct ConstantRead {
  uint64_t address = 0;
  uint64_t extent = 0;
  Actor block = 0;

  bool operator==(const ConstantRead&) const = default;
};

/// Without loops and calls, the length of the code bounds a warp's work.
uint64_t workers_worth_waking(const isa::Program& program, const LaunchShape& shape) {
  const uint64_t blocks = shape.grid.volume();
  return program.flow.loops.empty() && program.calls.empty()
             ? std::min(blocks, 1 + blocks * shape.warps_per_block() * program.code.size() /
                                        kInstructionsPerWorker)
             : blocks;
}

bool releases(Order order) { return order == Order::Release || order >= Order::AcqRel; }
bool acquires(Order order) { return order == Order::Acquire || order >= Order::AcqRel; }

}  // namespace

/// Launches that wait for each other run at once. So whatever can reach a SyncPoint or the shadow
/// of global memory holds the checker's lock, unless the launch is independent.
class LaunchChecker::Worker final : public events::WarpObserver {
 public:
  Worker(CheckedLaunch& launch, LogQueue* queue)
      : checker_(launch.checker),
        program_(launch.program),
        traits_(launch.traits),
        is_independent_(launch.is_independent),
        log_(queue != nullptr ? std::make_unique<LogWriter>(*launch.work, *queue, findings_)
                              : nullptr),
        residents_(*launch.work, program_.shared, launch.clusters),
        unset_(launch, residents_, findings_, watched_registers_),
        accesses_(launch, residents_, unset_, findings_, log_.get()),
        misuse_(program_, residents_, findings_),
        skipped_(program_, launch.work->shape.block.volume(), residents_, findings_) {
    if (!is_independent_) {
      const std::lock_guard lock(checker_.mutex());
      checker_.keep(points_);
    }
  }

  Findings& findings() { return findings_; }
  events::Interests interests() const override {
    return {.instructions = skipped_.has_barriers(), .synchronization = true, .values = true};
  }

  void on_warp(events::WarpId warp) override {
    if (log_) {
      log_->enter_block(warp.block);
    }
    residents_.enter(warp);
    unset_.enter_warp(!std::exchange(residents_.warp().has_started, true));
    faulted_ = {};
  }

  void on_basic_block(isa::Pc first, isa::Pc end, LaneMask lanes) override {
    skipped_.note_block(first, end, lanes);
  }

  void on_worker(const events::RunningCall& call) override {
    unset_.attach(call);
    if (log_) {
      log_->start_worker();
    }
  }

  void on_worker_end() override {
    if (log_) {
      log_->end_worker();
    }
  }

  void on_blocks_waiting() override {
    if (log_) {
      log_->give_up_order();
    }
  }

  uint64_t blocks_per_claim() const override {
    return log_ ? log_->blocks_per_claim() : WarpObserver::blocks_per_claim();
  }

  void on_call(const events::CallEdge& edge) override { unset_.enter_call(edge); }
  void on_return(const events::CallEdge& edge) override { unset_.leave_call(edge); }
  void on_step(isa::Pc pc, LaneMask lanes) override { unset_.step(pc, lanes); }
  void on_alloca(unsigned lane, uint32_t address, uint32_t bytes) override {
    unset_.mark_stack(address, bytes, LaneMask::only(lane), true);
  }

  void on_warp_end() override {
    if (!residents_.block().guests.empty() || !residents_.warp().unset.copies.empty()) {
      const Checker::Lock lock = lock_checker();
      accesses_.check_guests();
      accesses_.check_copies();
    }
    if (log_ && residents_.block().live_warps == 1) {
      log_->end_block();
    }
    residents_.leave();
  }

  void on_request(const events::Request& request) override {
    misuse_.note_work(request.pc, request.pattern.lanes);
    const LaneMask faulted = std::exchange(faulted_, {});
    const LaneMask lanes = request.pattern.lanes - faulted;
    if (request.space == Space::Local) {
      unset_.access_stack(request, lanes);
    } else if (request.space == Space::Global ||
               (request.space == Space::Shared ? faulted.any() || !accesses_.defer(request)
                                               : is_new_constant(request))) {
      check(request, lanes);
    }
  }

  void on_span(const events::SpanAccess& span) override {
    faulted_ = {};
    if (span.space == Space::Local) {
      return unset_.use_stack(span);
    }
    const Checker::Lock lock = lock_checker();
    // One lane stands for the warp, which meets before and after.
    const bool is_of_warp = program_.code[span.pc].opcode == Opcode::MapCopy;
    if (is_of_warp) {
      order().sync_warp(warp(), LaneMask::all(), true);
    }
    if (std::optional<PendingCopy> copy = accesses_.check(span)) {
      (program_.code[span.pc].signals_mbarrier() ? unsignalled_ : residents_.warp().pending_copies)
          .push_back(*std::move(copy));
    }
    if (is_of_warp) {
      order().sync_warp(warp(), LaneMask::all(), true);
    }
  }

  void on_fault(isa::Pc /*pc*/, unsigned lane) override { faulted_ |= LaneMask::only(lane); }

  void on_fence(isa::Pc pc, LaneMask lanes) override {
    const isa::Instruction& fence = program_.code[pc];
    if (acquires(fence.order)) {
      order().acquire_fence(warp(), lanes, reach_of(fence.scope));
    }
    if (releases(fence.order)) {
      order().release_fence(warp(), lanes, reach_of(fence.scope));
    }
  }

  void on_waiting_for_lanes() override { misuse_.note_waiting_for_lanes(); }

  void on_warp_sync(const events::WarpSync& sync) override {
    misuse_.check_masks(sync);
    if (program_.code[sync.pc].opcode != Opcode::WarpSync) {
      return;  // Votes and shuffles order no memory.
    }
    for (LaneMask left = sync.lanes; left.any();) {
      const LaneMask group =
          (LaneMask(sync.masks[left.first()]) & left) | LaneMask::only(left.first());
      order().sync_warp(warp(), group, group == sync.live);
      left -= group;
    }
  }

  void on_barrier_arrival(uint32_t number, LaneMask lanes) override {
    const Checker::Lock lock = lock_checker();
    order().arrive(warp(), lanes, named_barrier(number));
  }

  void on_barrier(const events::BarrierOpening& opening) override {
    misuse_.check_places(opening.waiters);
    if (opening.is_whole) {
      if (skipped_.has_barriers()) {
        skipped_.check(opening.waiters);
      }
      residents_.block().deferred.pass_barrier();
      return order().pass_barrier();
    }
    const Checker::Lock lock = lock_checker();
    SyncPoint& point = named_barrier(opening.number);
    for (const events::Waiter& waiter : opening.waiters) {
      order().arrive(waiter.warp, waiter.lanes, point);
    }
    for (const events::Waiter& waiter : opening.waiters) {
      order().acquire(waiter.warp, point.mark());
    }
  }

  void on_cluster_arrival(isa::Pc pc, LaneMask lanes) override {
    const Checker::Lock lock = lock_checker();
    arrive(pc, lanes, point_in(residents_.cluster().barrier));
  }

  void on_cluster_wait(bool is_open) override {
    if (!is_open) {
      residents_.warp().awaits_cluster = true;
    } else if (const Knowledge::Mark opened = residents_.cluster().opened;
               opened.point != nullptr) {
      order().acquire(warp(), opened);
    }
  }

  void on_cluster_barrier(uint64_t first_block) override {
    const Checker::Lock lock = lock_checker();
    ClusterState& cluster = residents_.cluster_from(first_block);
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
    const Checker::Lock lock = lock_checker();
    Mbarrier& barrier = residents_.cluster().mbarriers[with_rank(use.address)];
    SyncPoint& point = point_in(barrier.point);
    const Opcode opcode = program_.code[use.pc].opcode;
    accesses_.check(use);
    if (opcode == Opcode::MbarrierTest || opcode == Opcode::MbarrierTestParity) {
      return pass(barrier, use);
    }
    if (opcode == Opcode::MbarrierArrive || opcode == Opcode::MbarrierDrop) {
      arrive(use.pc, LaneMask::only(use.lane), point);
    } else if (opcode == Opcode::AsyncArrive) {
      std::vector<PendingCopy>& pending_copies = residents_.warp().pending_copies;
      const auto is_own = [&](const PendingCopy& one) {
        return one.lane == use.lane && one.group == isa::AsyncGroup::Copies;
      };
      std::ranges::copy_if(pending_copies, std::back_inserter(barrier.arriving), is_own);
      std::erase_if(pending_copies, is_own);
    } else if (program_.code[use.pc].signals_mbarrier()) {
      std::ranges::move(std::exchange(unsignalled_, {}), std::back_inserter(barrier.arriving));
    }
    if (use.completes_phase) {
      barrier.completed = point.mark();
      barrier.arrived.insert(barrier.arrived.end(), barrier.arriving.begin(),
                             barrier.arriving.end());
      barrier.arriving.clear();
    }
  }

  void on_copy_group(isa::Pc pc, LaneMask lanes, uint32_t pending) override {
    const Checker::Lock lock = lock_checker();
    const Opcode opcode = program_.code[pc].opcode;
    const bool commits = opcode == Opcode::BulkCommit || opcode == Opcode::AsyncCommit ||
                         opcode == Opcode::WarpgroupCommit;
    std::erase_if(residents_.warp().pending_copies, [&](PendingCopy& copy) {
      if (!lanes.has(copy.lane) || copy.group != program_.code[pc].async_group()) {
        return false;
      }
      copy.age += commits ? 1 : 0;
      const bool is_awaited = !copy.writes || !program_.code[pc].has(isa::Flag::SourcesOnly) ||
                              copy.age > kMostGroupsInFlight;
      const bool lands =
          !commits && is_awaited && (opcode == Opcode::AsyncWaitAll || copy.age > pending);
      if (lands) {
        accesses_.complete_copy(copy, copy.lane);
      }
      return lands;
    });
  }

 private:
  BlockOrder& order() const { return residents_.order(); }
  uint32_t warp() const { return residents_.warp_index(); }

  Checker::Lock lock_checker() const {
    return is_independent_ ? Checker::Lock() : Checker::Lock(checker_.mutex());
  }

  void check(const events::Request& request, LaneMask lanes) {
    const Checker::Lock lock = lock_checker();
    accesses_.check(request, lanes);
    // libgomp releases a lock with a fence and a plain store.
    const bool may_unlock = traits_.warp_is_thread && request.kind == AccessKind::Store &&
                            traits_.is_run_time_library[request.pc];
    if (const isa::Instruction& instruction = program_.code[request.pc];
        instruction.order != Order::Weak || may_unlock) {
      synchronize(request, instruction);
    }
  }

  /// No kernel writes constants, so one of a block's reads stands for all that are like it.
  bool is_new_constant(const events::Request& request) {
    constexpr size_t kRemembered = 4096;
    constant_reads_.resize(kRemembered);
    const ConstantRead read{request.base, request.pattern.span + request.bytes, order().actor()};
    return std::exchange(constant_reads_[request.base / kWordBytes % kRemembered], read) != read;
  }

  /// A relaxed arrival passes on only what a fence has made ready.
  void arrive(isa::Pc pc, LaneMask lanes, SyncPoint& barrier) {
    if (program_.code[pc].order == Order::Relaxed) {
      order().release(warp(), barrier);
    } else {
      order().arrive(warp(), lanes, barrier);
    }
  }

  uint64_t with_rank(uint64_t address) const {
    return isa::SharedLayout::rank_at(address)
               ? address
               : isa::SharedLayout::in_block(residents_.rank(), address);
  }

  SyncPoint& point_in(SyncPoint*& slot, uint64_t word = 0) {
    if (slot == nullptr) {
      slot = points_->size() < kMostPoints ? &points_->emplace_back(word) : &points_->back();
    }
    return *slot;
  }

  /// No word of the reserved shared memory lies at an odd address, so those stand for barriers.
  SyncPoint& named_barrier(uint32_t number) {
    return point_in(residents_.cluster().points[with_rank(2 * number + 1)]);
  }

  /// An atomic acquires by itself, as everyday locks and counters have no fence after it.
  void synchronize(const events::Request& request, const isa::Instruction& instruction) {
    const bool writes = request.kind != AccessKind::Load;
    if (writes && releases(instruction.order)) {
      order().acquire_fence(warp(), request.pattern.lanes, reach_of(instruction.scope));
      order().release_fence(warp(), request.pattern.lanes, reach_of(instruction.scope));
    }
    const bool publishes = writes && order().can_release(warp());
    if (!publishes && (request.space == Space::Shared ? residents_.cluster().points.empty()
                                                      : checker_.points().empty())) {
      return;
    }
    for (const unsigned lane : request.pattern.lanes) {
      SyncPoint* point = point_at(request.space, request.address(lane), publishes);
      if (point == nullptr) {
        continue;
      }
      const Knowledge::Mark mark =
          point->mark().known_to(traits_.warp_is_thread ? LaneMask::all() : LaneMask::only(lane));
      if (instruction.opcode == Opcode::Atomic || acquires(instruction.order)) {
        order().acquire(warp(), mark);
      } else if (!writes) {
        order().observe(warp(), mark);
      }
      if (publishes) {
        order().release(warp(), *point);
      }
    }
  }

  SyncPoint* point_at(Space space, uint64_t address, bool makes) {
    const uint64_t word = address - address % kWordBytes;
    if (space == Space::Shared) {
      std::unordered_map<uint64_t, SyncPoint*>& points = residents_.cluster().points;
      const auto found = points.find(with_rank(word));
      return found != points.end() ? found->second
             : makes ? &point_in(points[with_rank(word)], word % isa::SharedLayout::kBlockSpan)
                     : nullptr;
    }
    std::unordered_map<uint64_t, SyncPoint>& points = checker_.points();
    const auto found = points.find(word);
    if (found != points.end()) {
      return &found->second;
    }
    return points.size() >= kMostPoints ? &points[0]
           : makes                      ? &points.try_emplace(word, word).first->second
                                        : nullptr;
  }

  void pass(Mbarrier& barrier, const events::MbarrierUse& use) {
    const unsigned lane = use.lane;
    if (!barrier.arrived.empty()) {
      for (const PendingCopy& copy : std::exchange(barrier.arrived, {})) {
        accesses_.complete_copy(copy, lane);
      }
      order().arrive(warp(), LaneMask::only(lane), *barrier.point);
      barrier.completed = barrier.point->mark();
    }
    const Knowledge::Mark mark = barrier.completed.known_to(LaneMask::only(lane));
    if (mark.point == nullptr) {
      return;
    }
    if (program_.code[use.pc].order == Order::Relaxed) {
      order().observe(warp(), mark);
    } else {
      order().acquire(warp(), mark);
    }
  }

  Checker& checker_;
  const isa::Program& program_;
  const KernelTraits& traits_;
  const bool is_independent_;
  Findings findings_;
  /// Null where the launch has one worker.
  const std::unique_ptr<LogWriter> log_;
  Residents residents_;
  UnsetValues unset_;
  AccessChecker accesses_;
  SyncMisuse misuse_;
  SkippedBarriers skipped_;
  /// The last that fell to each place.
  std::vector<ConstantRead> constant_reads_;
  /// Those in shared memory, and the barriers.
  std::shared_ptr<std::deque<SyncPoint>> points_ = std::make_shared<std::deque<SyncPoint>>();
  /// The lanes of the coming access that reached no memory.
  LaneMask faulted_;
  /// Of the copy whose mbarrier comes next.
  std::vector<PendingCopy> unsignalled_;
};

LaunchChecker::LaunchChecker(Checker& checker, Work launch, const isa::Program& program,
                             Dim3 cluster, bool is_alone) {
  const std::lock_guard lock(checker.mutex());
  launch_ = std::make_unique<CheckedLaunch>(checker, std::move(launch), program, cluster, is_alone);
}

LaunchChecker::~LaunchChecker() = default;

unsigned LaunchChecker::limit_workers(unsigned offered) {
  const unsigned workers =
      launch_->is_independent
          ? std::min<uint64_t>(offered,
                               workers_worth_waking(launch_->program, launch_->work->shape))
          : 1;
  if (workers > 1) {
    queue_ = std::make_unique<LogQueue>(*launch_, workers);
  }
  return workers;
}

events::WarpObserver& LaunchChecker::add_worker() {
  return *workers_.emplace_back(std::make_unique<Worker>(*launch_, queue_.get()));
}

std::vector<Diagnostic> LaunchChecker::take_findings() {
  Findings findings = queue_ ? queue_->take_findings() : Findings();
  // Those with a log have handed theirs over.
  for (const std::unique_ptr<Worker>& worker : workers_) {
    findings.merge(worker->findings());
  }
  findings.judge_store_pairs(launch_->program);
  return findings.take();
}

}  // namespace warpsim::check
