#include "sim/exec/faults.h"

#include <algorithm>

#include "sim/exec/context.h"

namespace warpsim::exec {

SourceLocation blamed_location(const isa::Program& program, const Frame& frame, isa::Pc pc) {
  isa::Pc at = pc;
  for (const Frame* in = &frame; program.origin_at(at).in_library; in = in->caller) {
    if (in->caller == nullptr) {
      return program.location_at(pc);
    }
    at = in->call_pc;
  }
  return program.location_at(at);
}

Diagnostic diagnose(const Context& context, isa::Pc pc, unsigned lane, DiagnosticKind kind,
                    std::string cause, std::string remedy) {
  return {.kind = kind,
          .cause = std::move(cause),
          .remedy = std::move(remedy),
          .location = blamed_location(context.code.program, *context.frame, pc),
          .thread = context.thread_id(lane)};
}

Fault fatal_fault(Ending ending, const Context& context, isa::Pc pc, unsigned lane,
                  DiagnosticKind kind, std::string cause, std::string remedy) {
  context.observers.raise(&events::WarpObserver::on_fault, pc, lane);
  return {ending, diagnose(context, pc, lane, kind, std::move(cause), std::move(remedy))};
}

void note_survived(Context& context, isa::Pc pc, unsigned lane, DiagnosticKind kind,
                   const std::string& cause, const char* remedy) {
  context.survived.add(kind, pc, context.block->index,
                       [&] { return diagnose(context, pc, lane, kind, cause, remedy); });
}

Fault unsupported_fault(const Context& context, isa::Pc pc, unsigned lane,
                        const std::string& what) {
  return fatal_fault(
      Ending::Unsupported, context, pc, lane, DiagnosticKind::Unsupported,
      "warpsim cannot simulate " + what + ".",
      "The program may well be right. Avoid this feature, or run this kernel on a GPU.");
}

void SurvivedFaults::Entry::add(const Entry& other) {
  if (count == 0 || other.block < block) {
    block = other.block;
    diagnostic = other.diagnostic;
  }
  count += other.count;
}

void SurvivedFaults::add(const SurvivedFaults& other) {
  for (const auto& [key, entry] : other.entries_) {
    entries_[key].add(entry);
  }
}

std::vector<Diagnostic> SurvivedFaults::diagnostics(uint64_t last_block) const {
  std::vector<Entry> by_line;
  for (const auto& keyed : entries_) {
    const Diagnostic& added = keyed.second.diagnostic;
    const auto same = std::find_if(by_line.begin(), by_line.end(), [&](const Entry& entry) {
      const Diagnostic& held = entry.diagnostic;
      return held.kind == added.kind && held.location.line == added.location.line &&
             held.location.file == added.location.file;
    });
    (same == by_line.end() ? by_line.emplace_back() : *same).add(keyed.second);
  }
  std::vector<Diagnostic> diagnostics;
  for (const Entry& entry : by_line) {
    if (entry.block <= last_block) {
      diagnostics.emplace_back(entry.diagnostic).count = entry.count;
    }
  }
  return diagnostics;
}

}  // namespace warpsim::exec
