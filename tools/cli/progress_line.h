// The line that shows how far a long launch has come, if standard error is a terminal.
#pragma once

#include <string>

#include "shared/run/progress.h"

namespace warpsim::cli {

/// "matmul: 25% of 4,096 blocks, about 1 min 30 s left; try --sample-blocks 8".
std::string progress_text(const LaunchProgress& progress);

class ProgressLine {
 public:
  /// `folder` is the run's.
  explicit ProgressLine(std::string folder);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { erase(); }

  void update();

 private:
  std::string mark() const;
  void draw(std::string text);
  void erase();

  std::string folder_;
  bool shown_ = false;
};

}  // namespace warpsim::cli
