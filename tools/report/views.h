// The pieces that the report of a run is put together from, and that other views reuse.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "shared/profile/profile.h"
#include "tools/analysis/advice.h"
#include "tools/report/page.h"

namespace warpsim::report {

struct AdvisedKernel {
  analysis::KernelSummary summary;
  std::vector<analysis::Advice> advice;
};

/// In the order of their first launches. `profile` must outlive the result.
std::vector<AdvisedKernel> advised_kernels(const Profile& profile);

/// Those that most deserve a look come first.
std::vector<const AdvisedKernel*> by_rank(const std::vector<AdvisedKernel>& kernels);

/// "2 to the GPU (8 MiB), 1 from the GPU (4 MiB)", or nothing if the user's code copied nothing.
std::string copies_text(const Profile& profile);

struct SelectRemark {
  SourceLocation location;
  std::string text;
};

/// Explains why a kernel full of conditions keeps all its lanes busy. One remark is enough.
std::optional<SelectRemark> select_remark(const analysis::KernelSummary& summary,
                                          const Profile& profile);

/// A kernel's counters, and its advice with the source.
void put_kernel(Page& page, const AdvisedKernel& kernel, const Profile& profile);

/// One row for each kernel.
void put_kernel_table(Page& page, std::span<const AdvisedKernel* const> kernels);

/// The kernel, the thread and the count, as a sentence; empty if there are none.
std::string circumstances_of(const Diagnostic& diagnostic);
/// Shows the source line too, where `profile` has it.
void put_diagnostic(Page& page, const Diagnostic& diagnostic, const Profile& profile);

/// The first of them, and how many more there are.
void put_diagnostics(Page& page, const std::vector<Diagnostic>& diagnostics,
                     const Profile& profile);

/// The verdict on each budget. `side` tells which profile of a comparison this is.
void put_budgets(Page& page, const Profile& profile, std::string_view side = {});

}  // namespace warpsim::report
