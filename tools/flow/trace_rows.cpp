#include "tools/flow/trace_rows.h"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

namespace warpsim::flow {
namespace {

using EventKind = TraceEvent::Kind;

/// A line that was unrolled takes several rows, so that those can be folded.
constexpr size_t kMostEventsInRow = 8;
constexpr size_t kLongestIteration = 512;
/// Fewer rows are quicker to read than the note that they repeat.
constexpr size_t kFewestFolded = 3;

/// Equal for two instructions that would be shown alike.
uint64_t place_key(const KernelCode& code, uint32_t instruction, bool by_instruction) {
  const CodeInstruction& listed = code.instructions[instruction];
  return by_instruction ? instruction : (uint64_t{listed.file} << 32) | listed.line;
}

class RowBuilder {
 public:
  RowBuilder(const Trace& trace, const KernelCode& code, const summary::ContestedBranches& branches,
             bool by_instruction)
      : trace_(trace),
        code_(code),
        branches_(branches),
        by_instruction_(by_instruction),
        choices_(trace.choices),
        requests_(trace.requests) {}

  std::vector<TraceRow> build() && {
    for (uint32_t number = 0; number < trace_.steps.size(); ++number) {
      if (trace_.missing_instructions != 0 && number == trace_.gap) {
        rows_.push_back({.kind = TraceRow::Kind::Missing, .count = trace_.missing_instructions});
        only_jumps_.push_back(false);
        latest_step_ = {};
        predicated_ = {};
        open_ = false;
      }
      add_step(number);
    }
    find_destinations();
    return std::move(rows_);
  }

 private:
  void add_step(uint32_t number) {
    const TraceStep& step = trace_.steps[number];
    if (step.lanes == predicated_ || (step.lanes - predicated_).any()) {
      predicated_ = {};
    }
    // Lanes that exit in the machine code only wait at the PTX's last instruction.
    if (!has_exits_ || code_.instructions[step.first].kind != InstructionKind::Return) {
      joined_ = (joined_ | waiting_among(step.lanes)) & step.lanes;
    }
    if (number != 0) {
      const uint32_t previous = trace_.steps[number - 1].end - 1;
      const bool new_iteration =
          step.first <= previous && code_.instructions[previous].target == step.first;
      open_ = open_ && !new_iteration;
    }
    for (uint32_t instruction = step.first; instruction < step.end; ++instruction) {
      const bool has_event =
          is_next(choices_, number, instruction) || is_next(requests_, number, instruction);
      if (is_shown(code_.instructions[instruction]) || has_event) {
        add_instruction(instruction, step.lanes);
        add_events(number, instruction);
      }
    }
    if (!rows_.empty() && std::ranges::binary_search(trace_.barriers, number)) {
      rows_.back().events.push_back({.kind = EventKind::Barrier});
      open_ = false;
    }
    for (const unsigned lane : step.lanes | predicated_) {
      latest_step_[lane] = number + 1;
    }
  }

  /// nvcc converts a pointer parameter just before its use, but under the kernel's first line. By
  /// line, that would look like a jump back to the top.
  bool is_shown(const CodeInstruction& listed) const {
    return !listed.ptx.empty() && (by_instruction_ || listed.kind != InstructionKind::PointerCast);
  }

  /// Those of `lanes` that last ran before the others did.
  LaneMask waiting_among(LaneMask lanes) const {
    uint32_t latest = 0;
    for (const unsigned lane : lanes) {
      latest = std::max(latest, latest_step_[lane]);
    }
    LaneMask waiting;
    for (const unsigned lane : lanes) {
      waiting |= latest_step_[lane] == latest ? LaneMask() : LaneMask::only(lane);
    }
    return waiting;
  }

  void add_instruction(uint32_t instruction, LaneMask lanes) {
    const CodeInstruction& listed = code_.instructions[instruction];
    const bool is_own = by_instruction_ || (listed.line != 0 && !listed.in_library);
    const uint32_t shown = is_own ? instruction : own_line_[lanes.first()].value_or(instruction);
    if (is_own) {
      for (const unsigned lane : lanes) {
        own_line_[lane] = instruction;
      }
    }
    const bool is_jump = listed.kind == InstructionKind::Branch && !listed.guarded;
    if (open_ && rows_.back().lanes == lanes && rows_.back().events.size() < kMostEventsInRow &&
        place_key(code_, rows_.back().instruction, by_instruction_) ==
            place_key(code_, shown, by_instruction_)) {
      only_jumps_.back() = only_jumps_.back() && is_jump;
      return;
    }
    rows_.push_back({.instruction = shown,
                     .lanes = lanes,
                     .joined = std::exchange(joined_, {}),
                     .off = predicated_ - lanes});
    only_jumps_.push_back(is_jump);
    open_ = true;
  }

  template <class Event>
  static bool is_next(std::span<const Event> events, uint32_t step, uint32_t instruction) {
    return !events.empty() && events.front().step == step &&
           events.front().instruction == instruction;
  }

  EventKind kind_of(const TraceChoice& choice) const {
    const CodeInstruction& listed = code_.instructions[choice.instruction];
    if (choice.on.empty()) {
      return EventKind::Scatter;
    }
    if (listed.target || listed.kind == InstructionKind::Call) {
      const auto made = branches_.find(choice.instruction);
      if (made == branches_.end() || made->second.form == summary::BranchForm::Branch) {
        return EventKind::Split;
      }
      return made->second.form == summary::BranchForm::Exit ? EventKind::Exit
                                                            : EventKind::Predicate;
    }
    return listed.guarded ? EventKind::Guard : EventKind::Select;
  }

  static std::optional<EventKind> asynchronous_kind_of(std::string_view ptx) {
    const auto has = [&](std::string_view part) {
      return ptx.find(part) != std::string_view::npos;
    };
    if (has(".async.bulk") && has(".shared::")) {
      return EventKind::BulkCopy;
    }
    if (has("mbarrier.try_wait") || has("mbarrier.test_wait")) {
      return EventKind::MbarrierTest;
    }
    return has("wgmma.mma_async") ? std::optional(EventKind::WarpgroupProduct) : std::nullopt;
  }

  void add_events(uint32_t step, uint32_t instruction) {
    std::vector<TraceEvent>& events = rows_.back().events;
    // A guard on which all lanes agree is not recorded, and may have held for none.
    const CodeInstruction& listed = code_.instructions[instruction];
    const bool surely_ran = !listed.guarded || is_next(choices_, step, instruction);
    for (; is_next(choices_, step, instruction); choices_ = choices_.subspan(1)) {
      const TraceEvent event{.kind = kind_of(choices_.front()), .lanes = choices_.front().on};
      if (event.kind == EventKind::Guard && !events.empty() && events.back().kind == event.kind &&
          events.back().lanes == event.lanes) {
        continue;
      }
      events.push_back(event);
      has_exits_ |= events.back().kind == EventKind::Exit;
      if (events.back().kind == EventKind::Predicate) {
        predicated_ |= trace_.steps[step].lanes;
      }
    }
    for (; is_next(requests_, step, instruction); requests_ = requests_.subspan(1)) {
      const TraceRequest& request = requests_.front();
      events.push_back({.kind = EventKind::Request, .lanes = request.lanes, .request = &request});
    }
    if (const std::optional<EventKind> kind = asynchronous_kind_of(listed.ptx);
        kind && surely_ran) {
      events.push_back({.kind = *kind});
    }
  }

  /// Where `lane` went on after a row. A mere jump is on the way there.
  std::optional<uint32_t> next_of(size_t row, unsigned lane) const {
    for (size_t later = row + 1; later < rows_.size() && rows_[later].kind == TraceRow::Kind::Code;
         ++later) {
      if (rows_[later].lanes.has(lane) && (by_instruction_ || !only_jumps_[later])) {
        return rows_[later].instruction;
      }
    }
    return std::nullopt;
  }

  void find_destinations() {
    for (size_t row = 0; row < rows_.size(); ++row) {
      for (TraceEvent& event : rows_[row].events) {
        if (event.kind == EventKind::Split) {
          event.next = next_of(row, event.lanes.first());
          event.others_next = next_of(row, (rows_[row].lanes - event.lanes).first());
        }
      }
    }
  }

  const Trace& trace_;
  const KernelCode& code_;
  const summary::ContestedBranches& branches_;
  const bool by_instruction_;
  /// Those that have no row yet.
  std::span<const TraceChoice> choices_;
  std::span<const TraceRequest> requests_;

  std::vector<TraceRow> rows_;
  std::vector<bool> only_jumps_;  // By row.
  /// Whether the last row may take more instructions.
  bool open_ = false;
  LaneMask joined_;
  /// The lanes that are within the sides of a predicated branch, and all issue both.
  LaneMask predicated_;
  bool has_exits_ = false;
  /// For each lane, one more than the number of its latest step, and its latest instruction on a
  /// line of the user's.
  Lanes<uint32_t> latest_step_{};
  Lanes<std::optional<uint32_t>> own_line_;
};

/// Gives rows that would be shown alike, but for their values, the same number.
class RowClasses {
 public:
  RowClasses(const KernelCode& code, bool by_instruction)
      : code_(code), by_instruction_(by_instruction) {}

  size_t of(const TraceRow& row) {
    std::vector<uint64_t> key = {static_cast<uint64_t>(row.kind),
                                 place(row.instruction),
                                 row.lanes.bits(),
                                 row.joined.bits(),
                                 row.off.bits(),
                                 row.length,
                                 row.count};
    for (const TraceEvent& event : row.events) {
      key.insert(key.end(), {static_cast<uint64_t>(event.kind), event.lanes.bits()});
      if (const TraceRequest* request = event.request) {
        key.insert(key.end(), {static_cast<uint64_t>(request->space),
                               static_cast<uint64_t>(request->operation), request->transactions,
                               request->ideal_transactions});
      }
    }
    return numbers_.try_emplace(std::move(key), numbers_.size()).first->second;
  }

 private:
  uint64_t place(uint32_t instruction) const {
    return place_key(code_, instruction, by_instruction_);
  }

  const KernelCode& code_;
  const bool by_instruction_;
  std::map<std::vector<uint64_t>, size_t> numbers_;
};

/// A row by its index, and its class.
struct Item {
  size_t row;
  size_t row_class;
};

/// Folds the iterations of `period` rows. The rows that say so are added to `rows`.
std::vector<Item> fold_iterations(std::span<const Item> items, size_t period, bool keep_last,
                                  std::vector<TraceRow>& rows, RowClasses& classes) {
  const size_t shown_iterations = keep_last ? 2 : 1;
  std::vector<Item> kept;
  while (!items.empty()) {
    size_t alike = 0;
    while (alike + period < items.size() &&
           items[alike].row_class == items[alike + period].row_class) {
      ++alike;
    }
    const size_t iterations = alike / period + 1;
    const size_t hidden = iterations - std::min(iterations, shown_iterations);
    const bool folds = hidden >= 2 && hidden * period >= kFewestFolded;
    const std::span<const Item> taken = items.first(folds ? period : alike + 1);
    kept.insert(kept.end(), taken.begin(), taken.end());
    items = items.subspan(taken.size() + (folds ? hidden * period : 0));
    if (folds) {
      const uint64_t length = std::count_if(taken.begin(), taken.end(), [&](const Item& item) {
        return rows[item.row].kind == TraceRow::Kind::Code;
      });
      rows.push_back({.kind = TraceRow::Kind::Repeat, .length = length, .count = hidden});
      kept.push_back({rows.size() - 1, classes.of(rows.back())});
    }
  }
  return kept;
}

}  // namespace

std::vector<TraceRow> rows_of(const Trace& trace, const KernelCode& code,
                              const summary::ContestedBranches& branches, bool by_instruction) {
  return RowBuilder(trace, code, branches, by_instruction).build();
}

std::vector<TraceRow> folded(std::vector<TraceRow> rows, const KernelCode& code,
                             bool by_instruction, bool keep_last) {
  RowClasses classes(code, by_instruction);
  std::vector<Item> items;
  items.reserve(rows.size());
  for (size_t row = 0; row < rows.size(); ++row) {
    items.push_back({row, classes.of(rows[row])});
  }
  // Short iterations go first, so an inner loop is folded before the loop around it.
  for (size_t period = 1; period <= kLongestIteration && period < items.size(); ++period) {
    items = fold_iterations(items, period, keep_last, rows, classes);
  }
  std::vector<TraceRow> kept;
  kept.reserve(items.size());
  for (const Item& item : items) {
    kept.push_back(std::move(rows[item.row]));
  }
  return kept;
}

}  // namespace warpsim::flow
