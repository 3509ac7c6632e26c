// Runs the points of a sweep, one at a time.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "shared/gpu/gpu.h"
#include "tools/cli/repeated_input.h"
#include "tools/cli/sweep_options.h"
#include "tools/sweep/results.h"

namespace warpsim::cli {

class SweepRunner {
 public:
  /// `options` must outlive it. Throws an Error if they ask for a real GPU and there is none.
  explicit SweepRunner(const SweepOptions& options);

  /// The sweep, as yet without points.
  sweep::Sweep blank_sweep() const;

  /// What goes wrong because of the point's values is in the result. Nothing if the user, or a
  /// cluster's scheduler, interrupted it. Throws an Error where no point would fare better.
  std::optional<sweep::Point> run(size_t index);

  /// The signal that interrupted a point, or 0.
  int interruption() const { return interruption_; }

 private:
  struct Trial;

  Trial run_quietly(const Backend& backend, const Target& target, uint32_t architecture,
                    RunOptions options);
  void fill_in(sweep::Point& point);

  const SweepOptions& options_;
  std::optional<RealGpu> real_;
  /// The choice of --gpu, or its default, for a sweep that does not vary it.
  RunOptions run_;
  RepeatedInput input_;
  std::set<std::string> warnings_shown_;
  int interruption_ = 0;
};

}  // namespace warpsim::cli
