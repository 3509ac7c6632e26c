// Preloaded into a measured program, it answers as CUPTI does where only administrators may read
// the counters.
constexpr int kInsufficientPrivileges = 35;

// NOLINTNEXTLINE(readability-identifier-naming): CUPTI's name.
extern "C" __attribute__((visibility("default"))) int cuptiProfilerGetCounterAvailability(
    void* /*parameters*/) {
  return kInsufficientPrivileges;
}
