// Runs a launch before the program does, and puts the device's memory back afterwards. That gives
// the passes that CUPTI's own replay cannot make: one with patched code, and those that start cold.
#pragma once

#include <cupti_checkpoint.h>

#include <functional>

namespace warpsim::cuda {

class Rehearsal {
 public:
  /// Saves the memory of a context that is idle.
  explicit Rehearsal(CUcontext context);
  Rehearsal(const Rehearsal&) = delete;
  Rehearsal& operator=(const Rehearsal&) = delete;
  ~Rehearsal();

  /// Restores the memory after `run`, even if that throws. Throws an Error if it cannot.
  void pass(const std::function<void()>& run);

 private:
  void restore();

  NV::Cupti::Checkpoint::CUpti_Checkpoint checkpoint_;
};

}  // namespace warpsim::cuda
