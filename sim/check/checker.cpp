#include "sim/check/checker.h"

#include <limits>
#include <utility>

namespace warpsim::check {

std::vector<CommandPtr> Checker::begin(const std::shared_ptr<Command>& command,
                                       const events::CommandSet& after,
                                       const events::CommandSet& settled) {
  std::vector<CommandPtr> unordered;
  for (auto& [stream, commands] : unsettled_) {
    while (!commands.empty() && settled.has(commands.front()->id)) {
      commands.pop_front();
    }
    for (auto last = commands.rbegin(); last != commands.rend() && !after.has((*last)->id);
         ++last) {
      unordered.push_back(*last);
    }
  }
  std::erase_if(unsettled_, [](const auto& entry) { return entry.second.empty(); });
  std::erase_if(tracked_, [&](const auto& entry) {
    const std::optional<memory::Allocation> now = memory_.find(entry.first);
    return !now || now->serial != entry.second->allocation.serial;
  });
  // A flag can order this after an earlier launch only if nothing else does.
  if (unordered.empty()) {
    points_.clear();
    kept_.clear();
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
  unsettled_[command->id.stream].push_back(command);
  return unordered;
}

std::shared_ptr<Tracked> Checker::tracked_at(uint64_t address) {
  const std::optional<memory::Allocation> allocation = memory_.find(address);
  if (!allocation || allocation->from_heap) {
    return nullptr;
  }
  std::shared_ptr<Tracked>& tracked = tracked_[allocation->address];
  if (!tracked || tracked->allocation.serial != allocation->serial) {
    tracked = std::make_shared<Tracked>(*allocation);
  }
  return tracked;
}

std::vector<Diagnostic> Checker::transfer(std::string name, const events::CommandOrder& order,
                                          const events::CommandSet& settled,
                                          std::span<const Row> rows) {
  const auto command =
      std::make_shared<Command>(Command{{.id = order.id, .name = std::move(name)}});
  const std::vector<CommandPtr> unordered = begin(command, order.after, settled);
  for (const Row& row : rows) {
    const std::shared_ptr<Tracked> to = tracked_at(row.to);
    const std::shared_ptr<Tracked> from = tracked_at(row.from);
    if (from) {
      command->ranges.push_back({row.from, row.bytes, false});
    }
    if (!to) {
      continue;
    }
    command->ranges.push_back({row.to, row.bytes, true});
    const uint64_t offset = row.to - to->allocation.address;
    if (from && from->allocation.starts_unset) {
      to->shadow.copy_marks(offset, from->shadow, row.from - from->allocation.address, row.bytes);
    } else {
      to->shadow.mark(offset, row.bytes, true);
    }
  }
  Findings findings;
  for (const CommandPtr& earlier : unordered) {
    for (const Range& range : command->ranges) {
      find_races(*command, range, *earlier, findings);
    }
  }
  return findings.take();
}

void Checker::find_races(const Command& transfer, const Range& range, const Command& earlier,
                         Findings& findings) {
  const std::shared_ptr<Tracked> tracked = tracked_at(range.address);
  const uint64_t offset = range.address - tracked->allocation.address;
  const auto report = [&](Stamp stamp, uint64_t at) {
    findings.add_race({transfer, {.writes = range.writes}}, {earlier, stamp}, [&] {
      return Spot{tracked->allocation.label, at};
    });
  };
  for (const Range& other : earlier.ranges) {
    if (range.conflicts_with(other)) {
      return report({.writes = other.writes},
                    std::max(range.address, other.address) - tracked->allocation.address);
    }
  }
  Shadow& shadow = tracked->shadow;
  for (uint64_t at = offset; earlier.code && at < offset + range.bytes;
       at += kWordBytes - at % kWordBytes) {
    const uint64_t word = at / kWordBytes;
    const uint32_t bytes = byte_mask(at, offset + range.bytes - at);
    for (const Stamp& stamp : {shadow.write(word).stamp, shadow.older(word), shadow.newer(word)}) {
      if (earlier.has(stamp.actor) && (stamp.bytes & bytes) != 0 &&
          (range.writes || stamp.writes != 0)) {
        return report(stamp, at);
      }
    }
  }
}

}  // namespace warpsim::check
