// Plays the scenes of scenes.cu on the replacement runtime, and reads what it recorded. What the
// calls answer is held against a real GPU in tests/hardware.
#include <algorithm>
#include <csignal>
#include <set>
#include <sstream>

#include "shared/records/folder.h"
#include "shared/records/merge.h"
#include "shared/records/settings.h"
#include "shared/support/files.h"
#include "shared/support/process.h"
#include "tests/support/catch.h"

using namespace warpsim;

namespace {

struct Played : Captured {
  Profile profile;

  const Diagnostic& finding() const {
    REQUIRE(profile.findings.size() == 1);
    return profile.findings.front();
  }
};

Command scene(const std::string& name, const std::optional<std::string>& folder) {
  return {.words = {SCENES, name},
          .environment = {{"LD_LIBRARY_PATH", RUNTIME_DIR}, {run_folder::kFolderVariable, folder}}};
}

Played play(const std::string& name, RunSettings settings = {.ptxas = PTXAS}) {
  const TemporaryFolder folder;
  settings.folder = folder.path();
  save_settings(settings);
  Played played{run_captured(scene(name, folder.path()))};
  played.profile = merge_records(folder.path()).profile;
  return played;
}

std::set<std::string> exports_of(const std::string& library) {
  std::istringstream lines(run_captured({{NM, "--dynamic", "--defined-only", library}}).output);
  std::set<std::string> names;
  for (std::string line; std::getline(lines, line);) {
    // Some linkers also list the version's own name, as an absolute symbol.
    if (line.find(" A ") == std::string::npos) {
      names.insert(line.substr(line.rfind(' ') + 1));
    }
  }
  return names;
}

}  // namespace

TEST_CASE(
    "the library exports what NVIDIA's does, with its versions, and only its own names besides") {
  const std::set<std::string> ours = exports_of(RUNTIME);
  REQUIRE(ours.size() > 300);
  for (const std::string& name : exports_of(NVIDIA_RUNTIME)) {
    CAPTURE(name);
    CHECK(ours.contains(name));
  }
  for (const std::string& name : ours) {
    CAPTURE(name);
    CHECK((name.starts_with("cu") || name.starts_with("__cuda") || name.starts_with("warpsim")));
  }
}

TEST_CASE("launches and copies are recorded, with resources from ptxas") {
  const Played played = play("record");
  CHECK(played.output == "time passed: 1\n");
  REQUIRE(played.profile.launches.size() == 1);
  const LaunchRecord& launch = played.profile.launches[0];
  CHECK(launch.kernel == "reverse");
  CHECK(launch.metrics.get(Metric::Warps) == 2);
  CHECK(launch.metrics.get(Metric::GlobalLoadSectors) == 64 * 4 / kSectorBytes);
  CHECK(launch.metrics.get(Metric::StaticSharedBytes) == 64 * 4);
  CHECK(launch.metrics.get(Metric::RegistersPerThread) == 16);
  CHECK(launch.metrics.get(Metric::TheoreticalOccupancyPct) == 100);

  const std::vector<CopyRecord>& copies = played.profile.copies;
  REQUIRE(copies.size() == 2);
  CHECK(copies[0].direction == CopyDirection::HostToDevice);
  CHECK(copies[0].bytes == 256);
  CHECK_FALSE(copies[0].pinned);
  CHECK(copies[1].direction == CopyDirection::DeviceToHost);
  CHECK(copies[1].pinned);
}

TEST_CASE("without counters, events still see time pass") {
  const Played played = play("record", {.profile = ProfileLevel::Off, .ptxas = PTXAS});
  CHECK(played.output == "time passed: 1\n");
  CHECK_FALSE(played.profile.launches.at(0).metrics.get(Metric::GlobalLoadSectors));
}

TEST_CASE("without ptxas a kernel runs, and its registers are not guessed") {
  const Played played = play("record", {.ptxas = "/nonexistent/ptxas"});
  CHECK_FALSE(played.profile.launches.at(0).metrics.get(Metric::RegistersPerThread));
  CHECK_THAT(played.finding().remedy, has_text("-arch=sm_90"));
}

TEST_CASE("host threads can launch side by side") {
  const Played played = play("threads");
  CHECK(played.output == "10000\n");
  CHECK(played.profile.launches.size() == 10000);
  CHECK(played.profile.details.at(0).counts.launches == 10000);
}

TEST_CASE("a per-thread default stream does not wait for other streams") {
  CHECK(play("per_thread").output == "cudaErrorNotReady\ncudaSuccess\ncudaSuccess\n");
}

TEST_CASE("a kernel may wait for one host thread while another waits for it") {
  CHECK(play("host_releases").output == "cudaSuccess\n");
}

TEST_CASE("a deadlock ends the process, and keeps its output") {
  const Played played = play("deadlock");
  CHECK(played.exit.code == 124);
  CHECK(played.output == "before\n");
  CHECK(played.finding().kind == DiagnosticKind::Deadlock);
  CHECK(played.finding().kernel == "wait_for");
}

TEST_CASE("work that is queued at exit is finished, and text that a GPU would lose is noted") {
  const Played played = play("left_queued");
  CHECK(played.output.empty());
  CHECK(played.profile.launches.at(0).finished);
  CHECK_THAT(played.finding().remedy, has_text("cudaDeviceSynchronize"));
}

TEST_CASE("a kernel that is stuck at exit is no failure") {
  const Played played = play("left_stuck");
  CHECK(played.exit.succeeded());
  CHECK_FALSE(played.profile.launches.at(0).finished);
  CHECK(played.finding().kind == DiagnosticKind::Note);
}

TEST_CASE("a static destructor can still call the runtime") {
  CHECK(play("destructor").output == "cudaSuccess\n");
}

TEST_CASE("a forked child can use CUDA only if its parent had not") {
  const Played played = play("forks");
  CHECK(played.output == "cudaSuccess\ncudaErrorInitializationError\n2\n");
  CHECK(played.profile.launches.size() == 3);
}

TEST_CASE("the host's rounding mode and the device's leave each other alone") {
  CHECK(play("rounding").output == "0x1.555556p-2 1\n");
}

TEST_CASE("a host function cannot call CUDA, and after a fault only callbacks run") {
  CHECK(play("callbacks").output == "cudaErrorNotPermitted\ncudaErrorIllegalAddress\n");
}

TEST_CASE("a stale handle is an error") {
  CHECK(play("stale_handles").output ==
        "cudaErrorInvalidResourceHandle\ncudaErrorInvalidResourceHandle\n");
}

TEST_CASE("a host that reads device memory is told where, before its own handler runs") {
  const Played crashed = play("host_reads");
  CHECK(crashed.exit.signal == SIGSEGV);
  CHECK_THAT(crashed.finding().cause, has_text("byte 8 of allocation 1 (cudaMalloc)"));

  const Played handled = play("own_handler");
  CHECK(handled.exit.code == 7);
  CHECK(handled.finding().kind == DiagnosticKind::HostAccess);
}

TEST_CASE("outside a run, a call that is not built is named on standard error") {
  const Captured captured = run_captured(scene("unsupported", std::nullopt));
  CHECK(captured.output == "cudaErrorNotSupported\ncudaErrorNotSupported\n");
  CHECK_THAT(captured.errors, has_text("cudaIpcCloseMemHandle"));
}

TEST_CASE("a capture forbids the default stream, waiting, and by its mode allocating") {
  const std::string refused =
      "cudaErrorStreamCaptureUnsupported cudaErrorStreamCaptureInvalidated\n";
  const std::string allowed = "cudaSuccess cudaSuccess\n";
  CHECK(play("capture_mistakes").output ==
        "cudaErrorStreamCaptureImplicit cudaErrorStreamCaptureInvalidated\n" + allowed + refused +
            refused + allowed + refused + allowed);
}

TEST_CASE("a graph's launch waits for its last one, in whichever stream") {
  CHECK(play("graph_in_turn").output == "cudaErrorNotReady\n2\n");
}

TEST_CASE("a graph's kernel runs on the GPU that it was captured on") {
  const Played played = play("graph_on_two_gpus", {.gpu_count = 2, .ptxas = PTXAS});
  CHECK(played.output == "cudaSuccess\n");
  REQUIRE(played.profile.launches.size() == 1);
  CHECK(played.profile.launches[0].device == 1);
}

TEST_CASE("a graph is refused whose memory is gone, or still allocated from its last launch") {
  const Played played = play("graph_memory");
  CHECK(played.output ==
        "cudaErrorInvalidValue\ncudaErrorInvalidValue\ncudaSuccess\ncudaSuccess\ncudaErrorInvalidVa"
        "lue\n");
  CHECK(std::ranges::count(played.profile.findings, DiagnosticKind::UseAfterFree,
                           &Diagnostic::kind) == 1);
}

TEST_CASE("a graph copies to and from variables, and draws itself") {
  const Played played = play("graph_variables");
  CHECK(played.output == "42\n102\n");
  CHECK_THAT(played.errors, has_text(R"(label="count\n<<<(1, 1, 1), (2, 1, 1), 0>>>")"));
}

TEST_CASE("a texture over plain memory has to be aligned, and within the card's limits") {
  CHECK(play("texture_limits").output ==
        "cudaErrorInvalidValue\ncudaErrorInvalidValue\ncudaErrorInvalidValue\ncudaSuccess\n416\n");
}

TEST_CASE("an mbarrier for no arrivals is a finding") {
  CHECK(play("empty_mbarrier").finding().kind == DiagnosticKind::Sync);
}

TEST_CASE("captured copies and fills can be read back and changed, until the GPU is reset") {
  CHECK(play("captured_parameters").output == "cudaSuccess\n7070707\ncudaErrorInvalidValue\n");
}

TEST_CASE("a program that wants a second GPU is told how, and cannot read the first's textures") {
  CHECK_THAT(play("wrong_gpu").finding().remedy, has_text("--gpu-count"));
  CHECK(play("wrong_gpu", {.gpu_count = 2, .ptxas = PTXAS}).output ==
        "cudaSuccess\ncudaErrorIllegalAddress\n");
}

TEST_CASE("the driver's errors have the names of cuda.h, and its own attributes are no error") {
  const Played played = play("driver", {.checks = true, .ptxas = PTXAS});
  CHECK(played.output == "0 CUDA_SUCCESS\n0 CUDA_ERROR_INVALID_HANDLE\n1 null\n0\n");
  CHECK(played.profile.findings.empty());
}

TEST_CASE("what belongs to one GPU stays with it when the thread chooses another") {
  CHECK(play("other_gpu", {.gpu_count = 2, .ptxas = PTXAS}).output ==
        "hello\n"
        "policy kept: 1\n"
        "GPU 1: yields 1, graphs have memory 1\n"
        "GPU 0: yields 0, graphs have memory 0\n"
        "registered on 1\n"
        "cudaErrorNotSupported\n");
}

TEST_CASE("a null instance changes no graph, and a fill of a null pointer is explained") {
  const Played played = play("null_handles");
  CHECK(played.output == "cudaErrorInvalidValue\n1\ncudaErrorInvalidValue\n");
  CHECK_THAT(played.finding().cause, has_text("its destination is a null pointer"));
}
