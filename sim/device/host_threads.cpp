#include "sim/device/host_threads.h"

#include <dirent.h>
#include <pthread.h>

#include <cfenv>
#include <csignal>
#include <memory>
#include <string>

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

struct CloseFolder {
  void operator()(DIR* folder) const { closedir(folder); }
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

size_t count_program_threads() {
  const std::string tasks = "/proc/self/task/";
  const std::unique_ptr<DIR, CloseFolder> folder(opendir(tasks.c_str()));
  if (!folder) {
    return 1;
  }
  size_t count = 0;
  while (const dirent* task = readdir(folder.get())) {
    if (task->d_name[0] != '.') {
      const std::optional<std::string> name = try_read_file(tasks + task->d_name + "/comm");
      count += name && !name->starts_with(kThreadName) ? 1 : 0;
    }
  }
  return count;
}

}  // namespace warpsim::device
