// Times one kernel and checks its results: under CUDA if nvcc compiles this, and else under PoCL.
//
//   bench KERNEL N LAUNCHES [await | meet FOLDER RUNS]
//
// N is the number of threads, or the side of a square of them. Only the launches and the wait for
// them are timed. `await` waits after each launch. `meet` starts the clock when so many runs have
// arrived in the folder, so that they are timed side by side.

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>

#include "workloads.cuh"

namespace bench {
namespace {

const std::map<std::string, bool (*)(int, const workloads::Timer&)> kWorkloads = {
    {"saxpy", workloads::saxpy},         {"sgemm", workloads::sgemm},
    {"reduce", workloads::reduce},       {"mandel", workloads::mandel},
    {"hist", workloads::hist},           {"stencil", workloads::stencil},
    {"spmv", workloads::spmv},           {"bitonic", workloads::bitonic},
    {"tree", workloads::tree},           {"lognormal", workloads::lognormal},
    {"increment", workloads::increment},
};

struct Options {
  std::string kernel;
  int n = 0;
  int launches = 0;
  bool await_each = false;
  std::filesystem::path meeting_folder;
  int meeting_runs = 0;
};

Options parse(const std::vector<std::string>& words) {
  const bool awaits = words.size() == 4 && words[3] == "await";
  const bool meets = words.size() == 6 && words[3] == "meet";
  if (!(words.size() == 3 || awaits || meets) || kWorkloads.count(words[0]) == 0) {
    fail("Usage: bench KERNEL N LAUNCHES [await | meet FOLDER RUNS]");
  }
  Options options{words[0], std::atoi(words[1].c_str()), std::atoi(words[2].c_str()), awaits};
  if (options.n <= 0 || options.launches <= 0) {
    fail("N and LAUNCHES must be positive.");
  }
  if (meets) {
    options.meeting_folder = words[4];
    options.meeting_runs = std::atoi(words[5].c_str());
  }
  return options;
}

void meet(const std::filesystem::path& folder, int runs) {
  constexpr int kPollUs = 1000;
  constexpr int64_t kPatienceNs = 120'000'000'000;
  using Files = std::filesystem::directory_iterator;
  std::ofstream(folder / std::to_string(getpid())).flush();
  const int64_t deadline_ns = wall_ns() + kPatienceNs;
  while (std::distance(Files(folder), Files()) < runs) {
    if (wall_ns() > deadline_ns) {
      fail("The other runs did not arrive.");
    }
    usleep(kPollUs);
  }
}

int time_launches(const Options& options, const std::function<void()>& launch) {
  // At a kernel's first launch PoCL generates its machine code, and warpsim decodes it.
  launch();
  device::synchronize();
  if (options.meeting_runs > 0) {
    meet(options.meeting_folder, options.meeting_runs);
  }
  const int64_t start_cpu_ns = cpu_ns();
  const int64_t start_wall_ns = wall_ns();
  for (int i = 0; i < options.launches; ++i) {
    launch();
    if (options.await_each) {
      device::synchronize();
    }
  }
  device::synchronize();
  const int64_t spent_cpu_ns = cpu_ns() - start_cpu_ns;
  const int64_t spent_wall_ns = wall_ns() - start_wall_ns;
  report("launch_cpu_ns", spent_cpu_ns / options.launches);
  report("launch_wall_ns", spent_wall_ns / options.launches);
  return 1 + options.launches;
}

void run(const Options& options) {
  const auto timer = [&](const auto& launch) { return time_launches(options, launch); };
  if (!kWorkloads.at(options.kernel)(options.n, timer)) {
    fail("The results of " + options.kernel + " are wrong.");
  }
  report("buffer_bytes", buffer_bytes);
  report("digest", download_digest);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { bench::run(bench::parse({argv + 1, argv + argc})); }
