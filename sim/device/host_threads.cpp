#include "sim/device/host_threads.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <cfenv>
#include <csignal>
#include <sstream>
#include <utility>

#include "shared/bits.h"
#include "shared/files.h"

namespace warpsim::device {
namespace {

constexpr const char* kThreadName = "warpsim device";

/// Blocks every signal that is not the thread's own fault, for as long as it lives.
class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t blocked;
    sigfillset(&blocked);
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP}) {
      sigdelset(&blocked, fault);
    }
    pthread_sigmask(SIG_SETMASK, &blocked, &before_);
  }
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace

std::thread start_guest_thread(std::function<void()> work) {
  const SignalsBlocked blocked;
  return std::thread([work = std::move(work)] {
    pthread_setname_np(pthread_self(), kThreadName);
    std::fesetenv(FE_DFL_ENV);
    work();
  });
}

std::optional<unsigned> cores_in_quota(const std::string& cpu_max) {
  uint64_t quota = 0;
  uint64_t period = 0;
  if (!(std::istringstream(cpu_max) >> quota >> period) || quota == 0 || period == 0) {
    return std::nullopt;
  }
  return divide_up(quota, period);
}

unsigned usable_cores() {
  cpu_set_t allowed;
  const unsigned cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                             ? CPU_COUNT(&allowed)
                             : std::max(std::thread::hardware_concurrency(), 1U);
  // A container sees its own cgroup at the root.
  const std::string quota = try_read_file("/sys/fs/cgroup/cpu.max").value_or("");
  return std::min(cores, cores_in_quota(quota).value_or(cores));
}

}  // namespace warpsim::device
