#include "sim/check/checker.h"

#include <algorithm>
#include <utility>

namespace warpsim::check {
namespace {

/// The shadows of freed memory are looked for whenever this part of all shadows is new.
constexpr size_t kSweepFraction = 8;

std::optional<Range> overlap(const std::vector<Range>& rising, const Range& range) {
  const auto found = std::ranges::partition_point(
      rising, [&](const Range& one) { return one.address + one.bytes <= range.address; });
  if (found == rising.end() || found->address >= range.address + range.bytes) {
    return std::nullopt;
  }
  return Range{std::max(found->address, range.address), 1, found->writes};
}

}  // namespace

std::optional<Range> Command::conflict_with(const Range& range) const {
  const std::optional<Range> written = overlap(writes, range);
  return written || !range.writes ? written : overlap(reads, range);
}

const Command* Rivals::launch_of(Actor block) const {
  const auto next = std::ranges::upper_bound(launches, block, {}, &Command::first_actor);
  return next != launches.begin() && next[-1]->has(block) ? next[-1].get() : nullptr;
}

std::shared_ptr<const Rivals> Checker::begin(const std::shared_ptr<Command>& command,
                                             const events::CommandSet& after,
                                             const events::CommandSet& settled) {
  const auto rivals = std::make_shared<Rivals>(Rivals{command->id});
  for (auto& [stream, commands] : unsettled_) {
    while (!commands.empty() && settled.has(commands.front()->id)) {
      commands.pop_front();
    }
    for (auto last = commands.rbegin(); last != commands.rend() && !after.has((*last)->id);
         ++last) {
      rivals->add(*last);
    }
  }
  std::erase_if(unsettled_, [](const auto& entry) { return entry.second.empty(); });
  std::ranges::sort(rivals->launches, {}, &Command::first_actor);
  if (!rivals->launches.empty()) {
    rivals->first_actor = rivals->launches.front()->first_actor;
  }
  if (command->code) {
    const uint64_t blocks = command->shape.grid.volume();
    if (blocks > std::numeric_limits<Actor>::max() - next_actor_) {
      throw Error(DiagnosticKind::Unsupported,
                  "The program has run more blocks than `check` can tell apart: 4 billion.",
                  "Check it with a smaller input.");
    }
    command->first_actor = std::exchange(next_actor_, next_actor_ + blocks);
  }
  std::erase_if(running_, [](const std::weak_ptr<Rivals>& one) { return one.expired(); });
  for (const std::weak_ptr<Rivals>& one : running_) {
    if (const std::shared_ptr<Rivals> other = one.lock(); other && !after.has(other->of)) {
      other->add(command);
    }
  }
  // A flag can order this after an earlier launch only if nothing else does.
  if (rivals->launches.empty() && running_.empty()) {
    points_.clear();
    kept_.clear();
  }
  running_.push_back(rivals);
  unsettled_[command->id.stream].push_back(command);
  return rivals;
}

std::shared_ptr<Tracked> Checker::tracked_at(uint64_t address) {
  const std::optional<memory::Allocation> allocation = memory_.find(address);
  if (!allocation || allocation->from_heap) {
    return nullptr;
  }
  const auto known = tracked_.find(allocation->address);
  if (known != tracked_.end() && known->second->allocation.serial == allocation->serial) {
    return known->second;
  }
  if (++tracked_since_sweep_ > tracked_.size() / kSweepFraction) {
    forget_freed();
  }
  auto tracked = std::make_shared<Tracked>(*allocation);
  tracked_[allocation->address] = tracked;
  return tracked;
}

void Checker::forget_freed() {
  tracked_since_sweep_ = 0;
  std::erase_if(tracked_, [&](const auto& entry) {
    const std::optional<memory::Allocation> now = memory_.find(entry.first);
    return !now || now->serial != entry.second->allocation.serial;
  });
}

std::shared_ptr<Tracked> Checker::end_of(const Command& transfer, uint64_t address,
                                         Findings& findings) {
  std::shared_ptr<Tracked> tracked = tracked_at(address);
  if (!tracked && memory_.in_device_range(address)) {
    const std::optional<memory::Allocation> nearest = memory_.nearest(address);
    if (nearest && nearest->freed && nearest->holds(address, 1)) {
      findings.add_late_transfer(transfer, nearest->label);
    }
  }
  return tracked;
}

std::vector<Diagnostic> Checker::transfer(std::string name, const events::CommandOrder& order,
                                          const events::CommandSet& settled,
                                          std::span<const Row> rows) {
  const auto command =
      std::make_shared<Command>(Command{{.id = order.id, .name = std::move(name)}});
  const std::shared_ptr<const Rivals> rivals = begin(command, order.after, settled);
  Findings findings;
  // All rows lie in the allocations of the first.
  const Row first = rows.empty() ? Row{} : rows.front();
  const std::shared_ptr<Tracked> to = end_of(*command, first.to, findings);
  const std::shared_ptr<Tracked> from = end_of(*command, first.from, findings);
  for (const Row& row : rows) {
    if (row.bytes == 0) {
      continue;
    }
    const bool reads = from && from->holds(row.from, row.bytes);
    if (reads) {
      command->reads.push_back({row.from, row.bytes, false});
      find_races(*command, command->reads.back(), *from, *rivals, findings);
    }
    if (!to || !to->holds(row.to, row.bytes)) {
      continue;
    }
    command->writes.push_back({row.to, row.bytes, true});
    find_races(*command, command->writes.back(), *to, *rivals, findings);
    const uint64_t offset = row.to - to->allocation.address;
    if (reads && from->allocation.starts_unset) {
      to->shadow.copy_marks(offset, from->shadow, row.from - from->allocation.address, row.bytes);
    } else {
      to->shadow.mark(offset, row.bytes, true);
    }
  }
  return findings.take();
}

std::vector<Diagnostic> Checker::release(const events::CommandOrder& order,
                                         const events::CommandSet& settled, uint64_t address) {
  const auto command =
      std::make_shared<Command>(Command{{.id = order.id, .name = "cudaFreeAsync", .frees = true}});
  const std::shared_ptr<const Rivals> rivals = begin(command, order.after, settled);
  Findings findings;
  if (const std::shared_ptr<Tracked> tracked = tracked_at(address)) {
    find_races(*command, {address, tracked->allocation.bytes, true}, *tracked, *rivals, findings);
  }
  return findings.take();
}

/// One for each rival that the range meets.
void Checker::find_races(const Command& transfer, const Range& range, Tracked& tracked,
                         const Rivals& rivals, Findings& findings) {
  const uint64_t start = tracked.allocation.address;
  const auto report = [&](const Command& earlier, const Stamp& stamp, uint64_t offset) {
    findings.add_race({transfer, Stamp::of_transfer(range.writes)}, {earlier, stamp}, [&] {
      return Spot{tracked.allocation.label, offset};
    });
  };
  for (const CommandPtr& earlier : rivals.transfers) {
    if (const std::optional<Range> common = earlier->conflict_with(range)) {
      report(*earlier, Stamp::of_transfer(common->writes), common->address - start);
    }
  }
  if (rivals.launches.empty()) {
    return;
  }
  std::vector<const Command*> met;
  tracked.shadow.for_each_stamp(
      range.address - start, range.bytes, [&](const Stamp& stamp, uint64_t offset) {
        const Command* const earlier =
            range.writes || stamp.writes() ? rivals.launch_of(stamp.actor()) : nullptr;
        if (earlier != nullptr && std::ranges::find(met, earlier) == met.end()) {
          met.push_back(earlier);
          report(*earlier, stamp, offset);
        }
      });
}

}  // namespace warpsim::check
