// Runs a command, then prints its time and the peak memory of its largest process. This is plain
// C++. It stands in for GNU time, which many machines lack.

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host.cuh"

namespace {

int64_t nanoseconds(timeval time) { return time.tv_sec * 1'000'000'000 + time.tv_usec * 1000; }

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) {
    bench::fail("Usage: stopwatch COMMAND [ARGUMENT...]");
  }
  const int64_t start_ns = bench::wall_ns();
  const pid_t child = fork();
  if (child == 0) {
    execvp(argv[1], argv + 1);
    bench::fail(std::string("Cannot run ") + argv[1] + ".");
  }
  int status = 0;
  rusage usage{};
  if (child < 0 || wait4(child, &status, 0, &usage) != child) {
    bench::fail("Cannot start a process.");
  }
  bench::report("whole_wall_ns", bench::wall_ns() - start_ns);
  bench::report("whole_cpu_ns", nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime));
  bench::report("peak_bytes", int64_t{usage.ru_maxrss} * 1024);
  return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
}
