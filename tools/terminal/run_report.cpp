// The report of a run: which kernels to show and how fully, and what follows them.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <set>
#include <tuple>

#include "shared/support/text.h"
#include "tools/advice/ranking.h"
#include "tools/summary/timeline.h"
#include "tools/terminal/terminal.h"
#include "tools/terminal/text_writer.h"
#include "tools/terminal/views.h"
#include "tools/words/glossary.h"
#include "tools/words/kernel_facts.h"
#include "tools/words/library_calls.h"
#include "tools/words/time.h"
#include "tools/words/words.h"

namespace warpsim::terminal {
namespace {

using namespace words;

/// Up to this many entries are all shown in full. Of more, only those with advice are.
constexpr size_t kFewKernels = 6;
constexpr size_t kMostFullEntries = 15;
constexpr size_t kSlowestInFull = 3;
constexpr size_t kMostTableRows = 30;

using Kernels = std::vector<const advice::AdvisedKernel*>;

/// Takes the first `count` off `ranked`, and returns them in launch order, which is that in memory.
Kernels take(Kernels& ranked, size_t count) {
  const auto end = ranked.begin() + std::min(count, ranked.size());
  Kernels taken(ranked.begin(), end);
  ranked.erase(ranked.begin(), end);
  std::ranges::sort(taken);
  return taken;
}

bool has_advice(const advice::AdvisedKernel* kernel) { return !kernel->advice.empty(); }

void put_kernels(TextWriter& out, const std::vector<advice::AdvisedKernel>& kernels,
                 const Profile& profile, Glossary& glossary) {
  Kernels ranked = advice::by_rank(kernels);
  const size_t advised = std::ranges::count_if(ranked, has_advice);
  // Advice takes line detail, so its absence says nothing about a measured kernel.
  const bool measured = profile.source == ProfileSource::Measured;
  const size_t notable = measured ? std::max(advised, kSlowestInFull) : advised;
  const size_t full =
      kernels.size() <= kFewKernels ? kernels.size() : std::min(notable, kMostFullEntries);
  for (const advice::AdvisedKernel* kernel : take(ranked, full)) {
    out.blank_line();
    put_kernel(out, *kernel, profile, glossary);
  }
  if (ranked.empty()) {
    return;
  }
  out.blank_line();
  out.paragraph(
      0, measured || advised > full ? "The others, in short" : "Nothing costly stands out in these",
      TextStyle::Bold);
  put_kernel_table(out, take(ranked, kMostTableRows));
  if (!ranked.empty()) {
    out.paragraph(kIndent,
                  fmt::format("And {} more that cost less.", with_separators(ranked.size())));
  }
  put_new_terms(out, kIndent, glossary, "lanes sectors occupancy");
  out.paragraph(kIndent, "--kernel NAME shows one in full.", TextStyle::Faint);
}

void put_heading(TextWriter& out, const Profile& profile) {
  std::set<KernelId> names;
  for (const LaunchRecord& launch : profile.launches) {
    names.insert(launch.kernel_id());
  }
  out.paragraph(0, kIndent,
                {{"warpsim: ", TextStyle::Bold},
                 {fmt::format("{} of {} on {}, {}", launches_text(profile.launches.size()),
                              counted(names.size(), "kernel"), card_text(profile.device),
                              source_text(profile.source))}});
}

/// Without its source, any program may.
bool may_time_itself(const Profile& profile) {
  constexpr std::array kTimers = {"chrono",    "gettime", "clock()", "get_wtime",
                                  "MPI_Wtime", "Timer",   "timer"};
  return profile.sources.empty() || std::ranges::any_of(profile.sources, [&](const auto& source) {
           return std::ranges::any_of(kTimers, [&](const char* timer) {
             return source.second.find(timer) != std::string::npos;
           });
         });
}

bool lacks_lines(const advice::AdvisedKernel& kernel) {
  const KernelCode* code = kernel.summary.code;
  return !kernel.advice.empty() && code != nullptr && code->files.empty();
}

bool has_unlike_launches(const advice::AdvisedKernel& kernel) {
  return kernel.summary.launches_differ && !kernel.advice.empty();
}

void put_library_calls(TextWriter& out, const Profile& profile) {
  const LibraryCallsText calls = library_calls_text(profile);
  if (calls.summary.empty()) {
    return;
  }
  out.blank_line();
  out.paragraph(0, kIndent, {{"Library calls: ", TextStyle::Bold}, {calls.summary}});
  for (const std::string& line : calls.lines) {
    out.paragraph(kIndent, line);
  }
}

void put_copies(TextWriter& out, const Profile& profile, bool launches_left_out) {
  const std::string copies = copies_text(profile);
  if (copies.empty()) {
    return;
  }
  out.blank_line();
  out.paragraph(0, kIndent, {{"Copies: ", TextStyle::Bold}, {copies}});
  const CopyTimeText time = copy_time_text(profile, launches_left_out);
  if (!time.share.empty()) {
    out.paragraph(kIndent, time.share);
  }
  for (const std::string& advice : time.advice) {
    out.paragraph(kIndent, advice);
  }
}

/// Explains the mark, and the verdicts that were given.
void put_estimate_notes(TextWriter& out, const std::vector<advice::AdvisedKernel>& kernels,
                        const Profile& profile) {
  std::map<Bound, std::string> verdicts;
  for (const advice::AdvisedKernel& kernel : kernels) {
    if (const std::optional<TimeEstimate>& estimate = kernel.summary.estimate) {
      verdicts[info_of(estimate->verdict()).bound] = verdict_name(*estimate);
    }
  }
  if (verdicts.empty()) {
    return;
  }
  std::string text = fmt::format(
      "Verdicts and numbers with {} are estimates from a model of the GPU. The time beside a limit "
      "is what the kernel would take if that were its only limit.",
      kEstimateMark);
  for (const auto& [bound, name] : verdicts) {
    text += fmt::format(" In a {} kernel, {}", name, meaning_of(bound));
  }
  out.paragraph(0, text, TextStyle::Faint);
  if (const std::string scaled = scaled_rates_text(profile); !scaled.empty()) {
    out.paragraph(0, scaled, TextStyle::Faint);
  }
}

void put_mark_notes(TextWriter& out, const std::vector<advice::AdvisedKernel>& kernels,
                    Glossary& glossary) {
  bool has_predicted = false;
  bool has_ptx = false;
  for (const advice::AdvisedKernel& kernel : kernels) {
    const bool predicted = kernel.summary.basis.counts == CodeLevel::Machine;
    has_predicted |= predicted;
    has_ptx |= !predicted || kernel.summary.metrics.get(Metric::ConstantLoadRequests) > 0;
  }
  std::string text;
  if (has_predicted) {
    text +=
        fmt::format("Numbers with {} are predicted from the listing of the GPU's machine code. ",
                    kPredictedMark);
  }
  if (has_ptx) {
    text += fmt::format("Numbers with {} are counted in the PTX, and differ somewhat on a GPU. {} ",
                        kPtxMark, glossary.new_terms("PTX"));
  }
  out.paragraph(0, text + "`warpsim metrics` explains more.", TextStyle::Faint);
}

void put_footnotes(TextWriter& out, const std::vector<advice::AdvisedKernel>& kernels,
                   const Profile& profile, Glossary& glossary) {
  if (profile.source == ProfileSource::Measured) {
    out.blank_line();
    out.paragraph(0,
                  "These numbers are the hardware's, and `warpsim metrics` explains them. `warpsim "
                  "run` tells which source lines are to blame.",
                  TextStyle::Faint);
    return;
  }
  if (profile.details.empty()) {
    return put_basis_notes(out, profile);
  }
  out.blank_line();
  put_basis_notes(out, profile);
  put_mark_notes(out, kernels, glossary);
  put_estimate_notes(out, kernels, profile);
  if (std::ranges::any_of(kernels, has_unlike_launches)) {
    out.paragraph(0, kHowToSeeOneLaunch, TextStyle::Faint);
  }
  if (const auto bare = std::ranges::find_if(kernels, lacks_lines); bare != kernels.end()) {
    const Wording how{.cuda = "Build with -lineinfo",
                      .python = "Give cuda.jit lineinfo=True",
                      .triton = "Unset TRITON_DISABLE_LINE_INFO"};
    out.paragraph(0, fmt::format("{} to see which source lines are to blame.",
                                 how.in(bare->summary.language())));
  }
}

}  // namespace

std::string render_report(const Profile& profile, const TerminalInfo& terminal,
                          bool launches_left_out) {
  const std::vector<advice::AdvisedKernel> kernels = advice::advised_kernels(profile);
  TextWriter out(terminal);
  Glossary glossary;
  if (!kernels.empty()) {
    put_heading(out, profile);
    put_kernels(out, kernels, profile, glossary);
  }
  put_library_calls(out, profile);
  put_copies(out, profile, launches_left_out);
  if (!kernels.empty()) {
    put_footnotes(out, kernels, profile, glossary);
    if (profile.source == ProfileSource::Simulated && summary::has_host_code(profile) &&
        may_time_itself(profile)) {
      out.paragraph(0, "The program's own host timers measure the simulator, not a GPU.",
                    TextStyle::Faint);
    }
  }
  // Last, where they are seen without scrolling.
  put_diagnostics(out, profile.findings, profile);
  put_budgets(out, profile);
  put_diagnostics(out, profile.failures, profile);
  return out.text();
}

}  // namespace warpsim::terminal
