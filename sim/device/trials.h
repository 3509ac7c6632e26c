// A trial is a launch that a program makes only to time it, as an autotuner does. It runs and takes
// its time, but is left out of the profile and is not counted by --launch-skip.
#pragma once

namespace warpsim::device {

/// Whether the calling thread's launches are trials.
inline bool& makes_trials() {
  thread_local bool makes = false;
  return makes;
}

}  // namespace warpsim::device
