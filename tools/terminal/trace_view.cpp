#include "tools/terminal/trace_view.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <deque>

#include "shared/geometry/launch_shape.h"
#include "shared/support/files.h"
#include "shared/support/text.h"
#include "tools/flow/trace_rows.h"
#include "tools/terminal/text_writer.h"
#include "tools/terminal/trace_machine.h"
#include "tools/terminal/views.h"
#include "tools/words/advice.h"
#include "tools/words/display.h"
#include "tools/words/glossary.h"
#include "tools/words/places.h"
#include "tools/words/words.h"

namespace warpsim::terminal {
namespace {

using namespace words;
using flow::TraceEvent;
using flow::TraceRow;

constexpr unsigned kLanesInGroup = 8;
constexpr size_t kMaskColumns = kWarpSize + kWarpSize / kLanesInGroup - 1;
constexpr size_t kLineColumns = 6;
/// Source text starts after the mask and the line's number, and notes stand indented under it.
constexpr size_t kCodeColumn = kMaskColumns + kLineColumns + 2;
constexpr size_t kNoteColumn = kCodeColumn + kIndent;
/// A narrower window wraps the rows by itself.
constexpr unsigned kNarrowest = 76;
/// Of a trace that is too long, one line in so many comes from its end.
constexpr uint64_t kLinesForEachOfTheEnd = 4;

/// A character for each lane: `mark` for `marked`, and `other` for the rest of `lanes`.
std::string mask_text(LaneMask lanes, char other = '#', LaneMask marked = {}, char mark = '#') {
  std::string text;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    if (lane != 0 && lane % kLanesInGroup == 0) {
      text += ' ';
    }
    const char unmarked = lanes.has(lane) ? other : '.';
    text += marked.has(lane) ? mark : unmarked;
  }
  return text;
}

std::string cause_of(const AccessPattern& pattern) {
  const std::string bytes = counted(pattern.bytes, "byte");
  switch (pattern.kind) {
    case PatternKind::Misaligned:
      return pattern.bytes == 0 ? "misaligned" : fmt::format("starts {} into a sector", bytes);
    case PatternKind::Strided:
      return pattern.bytes == 0 ? "strided" : bytes + " apart";
    case PatternKind::Rows:
      return pattern.bytes == 0 ? "in rows" : fmt::format("rows {} apart", bytes);
    case PatternKind::IdleLanes:
      return "idle lanes leave gaps";
    case PatternKind::BankConflict:
      return "bank conflict";
    case PatternKind::SparsePhases:
      return "phases part empty";
    case PatternKind::Contended:
      return "lanes share an address";
    default:
      return "scattered";
  }
}

/// `fate` stands in for the cost of a request that the machine code does not make so.
std::string cost_of(const TraceRequest& request, const std::string& fate) {
  constexpr std::array kSpaceWords = {"global", "shared", "local", "constant"};
  constexpr std::array kOperationWords = {"load", "store", "atomic"};
  const auto space = static_cast<size_t>(request.space);
  std::string text = fmt::format(
      "{} {}: {}", kSpaceWords[space], kOperationWords[static_cast<size_t>(request.operation)],
      fate.empty() ? counted(request.transactions, unit_of(request.space)) : fate);
  if (fate.empty() && request.transactions > request.ideal_transactions) {
    text += fmt::format(", where {} would do ({})", request.ideal_transactions,
                        cause_of(request.pattern));
  }
  return text;
}

bool has_values(const TraceRequest& request) {
  return !request.loaded.empty() || !request.stored.empty();
}

/// Turns rows into lines of text.
class RowWriter {
 public:
  RowWriter(const Profile& profile, const KernelCode& code, bool by_instruction,
            TerminalInfo terminal)
      : profile_(profile),
        code_(code),
        machine_(profile.details.front()),
        by_instruction_(by_instruction),
        terminal_(terminal) {
    terminal_.width = std::max(terminal_.width, kNarrowest);
    const auto own = std::ranges::find_if(code.instructions, [](const CodeInstruction& listed) {
      return listed.line != 0 && !listed.in_library;
    });
    if (own != code.instructions.end()) {
      kernel_file_ = own->file;
    }
  }

  std::string ruler() const {
    TextWriter out(terminal_);
    const char* code = code_.machine.empty() ? "PTX" : "PTX, and => its machine code";
    const std::string file = by_instruction_ ? code : file_name(code_.files[kernel_file_]);
    out.line(0, {{fmt::format("{:9}{:9}{:9}{:8}{:>{}}  {}", "lane 0", "8", "16", "24    31", "line",
                              kLineColumns, file),
                  TextStyle::Faint}});
    return out.text();
  }

  /// `previous` is the row above, if there is one.
  std::string text_of(const TraceRow& row, const TraceRow* previous) const {
    TextWriter out(terminal_);
    if (row.kind == TraceRow::Kind::Repeat) {
      put_aside(out, fmt::format("{} more iterations of the {} above", with_separators(row.count),
                                 row.length == 1 ? "step" : counted(row.length, "step")));
    } else if (row.kind == TraceRow::Kind::Missing) {
      put_aside(out,
                counted_as(row.count, "instruction was", "instructions were") + " not recorded");
    } else {
      put_code(out, row, previous);
    }
    return out.text();
  }

  std::string aside(const std::string& text) const {
    TextWriter out(terminal_);
    put_aside(out, text);
    return out.text();
  }

  std::string note(const std::string& mask, const std::string& text, TextStyle style) const {
    TextWriter out(terminal_);
    put_note(out, mask, text, style);
    return out.text();
  }

 private:
  static void put_aside(TextWriter& out, const std::string& text) {
    out.paragraph(2 * kIndent, 4 * kIndent, {{"... " + text, TextStyle::Bold}});
  }

  static void put_note(TextWriter& out, const std::string& mask, const std::string& text,
                       TextStyle style = TextStyle::Faint, size_t indent = 0) {
    out.paragraph(0, kNoteColumn + kIndent + indent,
                  {{padded(mask, kNoteColumn + indent), TextStyle::Faint}, {text, style}});
  }

  /// "12", or "util.h:12" outside the kernel's own file.
  std::string line_of(uint32_t instruction) const {
    const CodeInstruction& listed = code_.instructions[instruction];
    if (by_instruction_) {
      return std::to_string(listed.ptx_line);
    }
    if (listed.line == 0) {
      return "?";
    }
    return listed.file == kernel_file_
               ? std::to_string(listed.line)
               : fmt::format("{}:{}", file_name(code_.files[listed.file]), listed.line);
  }

  void put_code(TextWriter& out, const TraceRow& row, const TraceRow* previous) const {
    if (row.joined.any()) {
      put_note(out, mask_text(row.lanes, '#', row.joined, '+'),
               fmt::format("join: {} (+) waited here", counted(row.joined.count(), "lane")),
               TextStyle::Plain);
    }
    const SourceLocation location = code_.location_of(row.instruction);
    if (by_instruction_ && location.known() && !is_on_line(previous, location)) {
      const std::string quote =
          fmt::format("// {}  {}", short_place(location), source_line(profile_, location));
      out.line(kCodeColumn, {{shortened(quote, out.width() - kCodeColumn), TextStyle::Place}});
    }
    const std::string place = fmt::format(" {:>{}}  ", line_of(row.instruction), kLineColumns - 1);
    const std::string text = by_instruction_    ? code_.instructions[row.instruction].ptx
                             : location.known() ? source_line(profile_, location)
                                                : text_without_line();
    out.line(0, {{mask_text(row.lanes | row.off, '#', row.off, '-')},
                 {place, TextStyle::Place},
                 {out.is_tty() ? shortened(text, out.width() - kCodeColumn) : text}});
    if (by_instruction_) {
      for (const std::string& made : machine_.listing_of(row.instruction)) {
        out.line(kNoteColumn, {{"=> ", TextStyle::Faint}, {made}});
      }
    }
    if (by_instruction_ ? machine_.spills_at(row.instruction)
                        : machine_.spills_on_line_of(row.instruction)) {
      put_note(out, "", "spill: ptxas adds local loads or stores");
    }
    put_events(out, row);
  }

  std::string text_without_line() const {
    const bool has_lines = std::ranges::any_of(
        code_.instructions, [](const CodeInstruction& listed) { return listed.line != 0; });
    return has_lines ? "(the compiler's own code)" : "";
  }

  bool is_on_line(const TraceRow* row, const SourceLocation& location) const {
    return row != nullptr && row->kind == TraceRow::Kind::Code &&
           code_.location_of(row->instruction) == location;
  }

  void put_events(TextWriter& out, const TraceRow& row) const {
    for (auto event = row.events.begin(); event != row.events.end();) {
      auto next = event + 1;
      if (event->request == nullptr) {
        put_control(out, row, *event);
      } else {
        const std::string fate = machine_.fate_of(*event->request);
        const std::string cost = cost_of(*event->request, fate);
        while (!has_values(*event->request) && next != row.events.end() &&
               next->request != nullptr && next->lanes == event->lanes &&
               cost_of(*next->request, machine_.fate_of(*next->request)) == cost) {
          ++next;
        }
        put_request(out, *event->request,
                    next - event > 1 ? fmt::format("{} x {}", next - event, cost) : cost,
                    fate.empty());
      }
      event = next;
    }
  }

  static void put_request(TextWriter& out, const TraceRequest& request, const std::string& cost,
                          bool is_as_written) {
    const bool wastes = is_as_written && request.transactions > request.ideal_transactions;
    put_note(out, "", cost, wastes ? TextStyle::Warning : TextStyle::Faint);
    const bool is_atomic = request.operation == MemoryOperation::Atomic;
    put_values(out, request, is_atomic ? "operand" : "wrote", request.stored);
    put_values(out, request, is_atomic ? "found" : "read", request.loaded);
  }

  static void put_values(TextWriter& out, const TraceRequest& request, std::string_view verb,
                         std::span<const uint64_t> values) {
    for (unsigned element = 0; !values.empty() && element < request.elements; ++element) {
      const std::string which = request.elements == 1 ? "" : fmt::format(" (element {})", element);
      put_note(out, "", fmt::format("{}{} {}", verb, which, lane_values(request, values, element)),
               TextStyle::Plain, kIndent);
    }
  }

  std::string way_to(std::optional<uint32_t> instruction) const {
    if (instruction) {
      return "to line " + line_of(*instruction);
    }
    const Trace& trace = *profile_.trace;
    return trace.ending == TraceEnding::Exited && trace.missing_instructions == 0 ? "to the end"
                                                                                  : "elsewhere";
  }

  void put_control(TextWriter& out, const TraceRow& row, const TraceEvent& event) const {
    // The side with the lowest lane is a, whichever way round the compiler put the condition.
    const bool leads = event.lanes.has(row.lanes.first());
    const LaneMask a = leads ? event.lanes : row.lanes - event.lanes;
    const LaneMask b = row.lanes - a;
    const std::string sides = mask_text(row.lanes, 'b', a, 'a');
    switch (event.kind) {
      case TraceEvent::Kind::Split:
        return put_note(out, sides,
                        fmt::format("split: {} (a) {}, {} (b) {}", counted(a.count(), "lane"),
                                    way_to(leads ? event.next : event.others_next), b.count(),
                                    way_to(leads ? event.others_next : event.next)),
                        TextStyle::Warning);
      case TraceEvent::Kind::Predicate:
        return put_note(out, sides, "predicate: a and b disagree; both sides issue, no split");
      case TraceEvent::Kind::Exit:
        return put_note(out, sides, "exit: a and b disagree; one side ends, with no branch");
      case TraceEvent::Kind::Scatter:
        return put_note(out, "", "split: the lanes jump to several places", TextStyle::Warning);
      case TraceEvent::Kind::Select:
        return put_note(out, sides, "select: a and b disagree; no branch, so no cost");
      case TraceEvent::Kind::Guard:
        return put_note(out, sides,
                        fmt::format("guard: holds only for {}; no branch", leads ? 'a' : 'b'));
      case TraceEvent::Kind::BulkCopy:
        return put_note(out, "", "bulk copy: starts, and runs beside the warp", TextStyle::Plain);
      case TraceEvent::Kind::MbarrierTest:
        return put_note(out, "", "mbarrier: asks whether its phase is over", TextStyle::Plain);
      case TraceEvent::Kind::WarpgroupProduct:
        return put_note(out, "", "wgmma: starts a product of four warps", TextStyle::Plain);
      default:
        return put_note(out, "", "barrier: waits for the other threads", TextStyle::Plain);
    }
  }

  const Profile& profile_;
  const KernelCode& code_;
  const MachineNotes machine_;
  const bool by_instruction_;
  TerminalInfo terminal_;
  uint32_t kernel_file_ = 0;
};

/// As many rows as fit, from the start and from the end. The last is always shown.
std::string rows_text(const std::vector<TraceRow>& rows, const RowWriter& writer,
                      uint64_t max_lines) {
  const auto text_of = [&](size_t row) {
    return writer.text_of(rows[row], row == 0 ? nullptr : &rows[row - 1]);
  };
  uint64_t lines = 0;
  size_t first_of_end = rows.size();
  std::deque<std::string> end;
  while (first_of_end > 0 && (end.empty() || lines < max_lines / kLinesForEachOfTheEnd)) {
    end.push_front(text_of(--first_of_end));
    lines += std::ranges::count(end.front(), '\n');
  }
  std::string text;
  size_t row = 0;
  for (; row < first_of_end && lines < max_lines; ++row) {
    const std::string more = text_of(row);
    lines += std::ranges::count(more, '\n');
    text += more;
  }
  if (row < first_of_end) {
    text += writer.aside(fmt::format("{} left out here; --max-lines N shows more than {} lines",
                                     counted(first_of_end - row, "step"), max_lines));
  }
  for (const std::string& more : end) {
    text += more;
  }
  return text;
}

ThreadId thread_of(const LaunchShape& shape, WarpPlace place, unsigned lane) {
  return {shape.grid.position_of(place.block),
          shape.block.position_of(uint64_t{place.warp} * kWarpSize + lane)};
}

void put_heading(TextWriter& out, const Profile& profile) {
  const LaunchRecord& launch = profile.launches.front();
  const WarpPlace place = profile.trace->place;
  const auto lanes = static_cast<unsigned>(std::min<uint64_t>(
      kWarpSize, launch.shape.block.volume() - uint64_t{place.warp} * kWarpSize));
  const ThreadId first = thread_of(launch.shape, place, 0);
  out.paragraph(0, kIndent,
                {{launch.kernel_id().title(), TextStyle::Bold},
                 {fmt::format(" {} on {}, simulated", shape_text(launch), profile.device.name)}});
  out.paragraph(
      0, kIndent,
      {{fmt::format("Warp {} of thread block {}: threads {} to {}. # is a lane that runs, and . "
                    "one that does not.",
                    place.warp, position_text(first.block), position_text(first.thread),
                    position_text(thread_of(launch.shape, place, lanes - 1).thread))}});
}

/// Lanes that a predicate switches off count as busy, as they do in lane_utilization_pct.
std::string ending_of(const Trace& trace, uint64_t lanes_off) {
  if (trace.steps.empty()) {
    return "The launch ended before this warp started.";
  }
  const std::string work = fmt::format(
      "{}, with {} of its lanes busy", counted(trace.instructions, "PTX instruction"),
      percent(100.0 * static_cast<double>(trace.active_lanes + lanes_off) /
              static_cast<double>(std::max<uint64_t>(trace.instructions, 1) * kWarpSize)));
  switch (trace.ending) {
    case TraceEnding::Exited:
      return fmt::format("The warp ended after {}.", work);
    case TraceEnding::Fault:
      return fmt::format("The trace ends at the warp's first fault, after {}.", work);
    case TraceEnding::Deadlock:
      return fmt::format("The warp is stuck after {}.", work);
    default:
      return fmt::format("The launch ended before this warp did, after {}.", work);
  }
}

std::string last_note(const RowWriter& writer, const Profile& profile) {
  const Trace& trace = *profile.trace;
  const LaneMask lanes = trace.steps.back().lanes;
  if (trace.ending == TraceEnding::Fault) {
    const ThreadId thread =
        thread_of(profile.launches.front().shape, trace.place, trace.faulting_lane);
    return writer.note(mask_text(lanes, '#', LaneMask::only(trace.faulting_lane), '!'),
                       fmt::format("fault: first in lane {} (!), thread {}", trace.faulting_lane,
                                   position_text(thread.thread)),
                       TextStyle::Error);
  }
  return trace.ending == TraceEnding::Deadlock
             ? writer.note("", "deadlock: the warp gets no further", TextStyle::Error)
             : "";
}

/// The options that trace the warp of the launch's first fault, unless this one has a fault itself.
void put_way_to_fault(TextWriter& out, const Profile& profile) {
  const LaunchRecord& launch = profile.launches.front();
  const auto fault = std::ranges::find_if(profile.findings, [&](const Diagnostic& found) {
    return found.kind != DiagnosticKind::Note && found.kind != DiagnosticKind::Deadlock &&
           found.thread && found.kernel == launch.kernel;
  });
  if (fault == profile.findings.end() || profile.trace->ending == TraceEnding::Fault) {
    return;
  }
  const auto [block, thread] = *fault->thread;
  out.blank_line();
  out.paragraph(
      0, fmt::format("That fault is in another warp or launch. --in-block {},{},{} --warp {} "
                     "follows its thread.",
                     block.x, block.y, block.z,
                     index_in(launch.shape.block, thread).value_or(0) / kWarpSize));
}

void put_hints(TextWriter& out, const Trace& trace, const std::vector<TraceRow>& rows) {
  const auto has = [&](TraceEvent::Kind kind) {
    return std::ranges::any_of(rows, [&](const TraceRow& row) {
      return std::ranges::count(row.events, kind, &TraceEvent::kind) != 0;
    });
  };
  if (has(TraceEvent::Kind::Predicate)) {
    out.paragraph(0,
                  "ptxas turns a short branch into predicates: the whole warp issues (starts) the "
                  "instructions of both sides, and - is a lane that is predicated off. --ptx shows "
                  "the machine code.",
                  TextStyle::Faint);
  }
  if (has(TraceEvent::Kind::Select)) {
    out.paragraph(
        0,
        "In a select, every lane picks one of two values and none waits. The compiler makes "
        "them of short branches, which --as-written keeps.",
        TextStyle::Faint);
  }
  if (std::ranges::count(rows, TraceRow::Kind::Repeat, &TraceRow::kind) != 0) {
    out.paragraph(0, "--unfold shows every iteration of a loop.", TextStyle::Faint);
  }
  if (!trace.requests.empty() && !has_values(trace.requests.front())) {
    out.paragraph(0, "--values shows what each lane read and wrote.", TextStyle::Faint);
  }
}

/// Returns the rows as text, and puts what follows them on `after`.
std::string trace_text(const Profile& profile, const TraceLayout& layout,
                       const TerminalInfo& terminal, TextWriter& after) {
  const Trace& trace = *profile.trace;
  const KernelCode& code = *profile.details.front().code;
  TextWriter heading(terminal);
  put_heading(heading, profile);
  if (trace.steps.empty()) {
    after.paragraph(0, ending_of(trace, 0));
    return heading.text() + '\n';
  }
  const bool has_lines = std::ranges::any_of(
      code.instructions, [](const CodeInstruction& listed) { return listed.line != 0; });
  if (!has_lines && !layout.by_instruction) {
    heading.paragraph(0, "The code has no line information (-lineinfo), so this is its PTX.");
  }
  std::string terms = "lane";
  for (const TraceRequest& request : trace.requests) {
    if (const std::string_view unit = unit_of(request.space);
        terms.find(unit) == std::string::npos) {
      terms.append(" ").append(unit);
    }
  }
  Glossary glossary;
  put_new_terms(heading, 0, glossary, terms);
  heading.blank_line();

  const bool by_instruction = layout.by_instruction || !has_lines;
  const summary::ContestedBranches branches =
      summary::contested_branches(code, profile.details.front().counts);
  uint64_t lanes_off = 0;
  for (const TraceRow& row : flow::rows_of(trace, code, branches, /*by_instruction=*/true)) {
    lanes_off += row.off.count();
  }
  after.paragraph(0, ending_of(trace, lanes_off));
  if (!profile.details.front().counts.machine.empty()) {
    after.paragraph(0,
                    "These figures, and the costs above, are the PTX's. `warpsim run` counts the "
                    "machine code, so its figures may differ.");
  }
  put_basis_notes(after, profile);
  std::vector<TraceRow> rows = flow::rows_of(trace, code, branches, by_instruction);
  if (!layout.unfold) {
    rows = flow::folded(std::move(rows), code, by_instruction,
                        std::ranges::any_of(trace.requests, has_values));
  }
  put_hints(after, trace, rows);
  const RowWriter writer(profile, code, by_instruction, terminal);
  return heading.text() + writer.ruler() + rows_text(rows, writer, layout.max_lines) +
         last_note(writer, profile) + '\n';
}

}  // namespace

std::string render_trace(const Profile& profile, const TraceLayout& layout,
                         const TerminalInfo& terminal) {
  TextWriter after(terminal);
  const bool has_trace = profile.trace && !profile.launches.empty() && !profile.details.empty();
  const std::string text = has_trace ? trace_text(profile, layout, terminal, after) : "";
  put_diagnostics(after, profile.findings, profile);
  if (has_trace) {
    put_way_to_fault(after, profile);
  }
  put_diagnostics(after, profile.failures, profile);
  return text + after.text();
}

}  // namespace warpsim::terminal
