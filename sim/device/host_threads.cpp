#include "sim/device/host_threads.h"

#include <pthread.h>

#include <cfenv>
#include <csignal>
#include <utility>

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

}  // namespace warpsim::device
