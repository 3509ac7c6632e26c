// Triton and PyTorch themselves, run through warpsim. tests/hardware holds what their kernels
// compute and count against a GPU.
#include <algorithm>
#include <filesystem>

#include "shared/profile/read.h"
#include "shared/support/files.h"
#include "tests/support/catch.h"
#include "tests/support/end_to_end.h"

namespace warpsim::test {
namespace {

constexpr const char* kOffsets = WARPSIM_SOURCE_DIR "/tests/tools/python/scripts/triton_offsets.py";
constexpr const char* kOperators =
    WARPSIM_SOURCE_DIR "/tests/tools/python/scripts/torch_operators.py";

uint32_t line_of(std::string_view part) { return line_with(read_file(kOffsets), part); }

/// The tests share Triton's cache, so that its launchers are built once.
const TemporaryFolder& cache() {
  static const TemporaryFolder folder;
  return folder;
}

/// As if the environment were active, which puts its own nvcc first.
Environment cached() {
  const std::string programs = std::filesystem::path(triton_python()).parent_path();
  return {{"PATH", programs + ":" + environment_variable("PATH")},
          {"TRITON_CACHE_DIR", cache().path()}};
}

TEST_CASE("Triton's kernels have the script's lines, and advice in its terms") {
  const Result result = run({triton_python(), kOffsets, "views"}, cached());
  INFO(result.errors);
  // Two views of one tensor, of which the second starts at 2,048 and has a stride of 8.
  CHECK(result.output == "10232.0 1024.0\n[512.0, 2048.0, 0.0]\n");
  REQUIRE(result.profile.launches.size() == 4);
  CHECK(result.profile.launches[1].kernel == "total");
  CHECK(result.profile.launches[1].variant == "fp32, BLOCK=512");
  CHECK(result.profile.launches[3].metrics.get(Metric::GlobalLoadSectors) == 1 << 16);
  CHECK_THAT(result.prose(), has_text(".py:" + std::to_string(line_of("# with gaps"))));
  CHECK_THAT(result.prose(), has_text("start + tl.arange(0, BLOCK)"));
  CHECK_THAT(result.prose(), !has_text("<<<"));

  const Result trace =
      invoke({"trace", "--kernel", "total", triton_python(), kOffsets, "views"}, cached());
  CHECK_THAT(trace.output + trace.errors, has_text("added = tl.sum(block)"));
  CHECK_THAT(trace.output + trace.errors, !has_text("standard.py"));
}

TEST_CASE("the host's storages may overlap, and keep their alignment") {
  const Result result = run({triton_python(), kOffsets, "overlap"}, cached());
  INFO(result.errors);
  CHECK(result.output == "1023.0 4.0\n");
}

TEST_CASE("check finds a Triton kernel's bugs, also in a copy of a script that is in the cache") {
  const std::string copy = source_file("copied.py", read_file(kOffsets));
  for (const std::string& script : {std::string(kOffsets), copy}) {
    const Result result =
        invoke({"check", "--json", "-", triton_python(), script, "bugs"}, cached());
    INFO(result.errors);
    const std::vector<Diagnostic> findings = read_profile(result.output, "the output").findings;
    REQUIRE(findings.size() == 2);
    CHECK(findings[0].kind == DiagnosticKind::OutOfBounds);
    CHECK(findings[0].location.file == script);
    CHECK(findings[0].location.line == line_of("# without a mask"));
    CHECK_THAT(findings[0].remedy, has_text("mask=offsets < n"));
    CHECK(findings[1].kind == DiagnosticKind::Race);
    CHECK(findings[1].location.line == line_of("# by every program"));
    CHECK_THAT(findings[1].remedy, has_text("tl.atomic_add"));
  }
}

TEST_CASE("spare threads that repeat a load are no race, but equal offsets are") {
  const auto check = [](const char* divisor) {
    return invoke({"check", triton_python(), kOffsets, "in place", divisor}, cached()).errors;
  };
  CHECK_THAT(check("1"), has_text("no finding in 2 launches"));
  CHECK_THAT(check("2"), has_text("A race"));
}

TEST_CASE("check finds nothing in what Triton makes of reductions, products and tensor maps") {
  const Result result = invoke(
      {"check", triton_python(), WARPSIM_SOURCE_DIR "/tests/hardware/programs/triton_features.py"},
      cached());
  CHECK_THAT(result.errors, has_text("no finding in 10 launches"));
}

TEST_CASE("the autotuner and do_bench go by simulated time, and leave their repeats out") {
  const Result result = run({triton_python(), kOffsets, "tuning"}, cached());
  INFO(result.errors);
  REQUIRE(result.output.starts_with("{'STRIDE': 1} 65536.0\n"));
  REQUIRE(result.profile.launches.size() == 2);
  const double timed_ns = std::stod(result.output.substr(result.output.find('\n')));
  const double estimated_ns = result.launch("gather").metrics.get(Metric::DurationNs).value_or(0);
  CHECK(timed_ns >= estimated_ns);
  CHECK(timed_ns < 2 * estimated_ns);
  CHECK_THAT(result.prose(), has_text("trial launches are left out"));
}

TEST_CASE("what Triton compiles under warpsim is not found without it") {
  const std::string lookup = source_file("lookup.py", R"(
from triton.runtime.cache import get_cache_manager
entry = get_cache_manager("00")
print(entry.has_file("mark"))
entry.put(b"", "mark")
)");
  CHECK(run({triton_python(), lookup}, cached()).output == "False\n");
  CHECK(run({triton_python(), lookup}, cached()).output == "True\n");
  CHECK(run({triton_python(), "-E", lookup}, cached()).output == "False\n");
}

TEST_CASE("PyTorch's operators are computed by its CPU back end, as library calls") {
  const Result result = run({triton_python(), kOperators});
  INFO(result.errors);
  CHECK(result.status == 0);
  CHECK(
      result.output ==
      "views\noutputs\nscalars\ntypes\ntraining\nExpected all tensors to be on the same device\n");
  CHECK(result.profile.launches.empty());
  const Profile profile = read_profile(result.json, "the profile");
  CHECK(std::ranges::any_of(profile.library_calls, [](const LibraryCallRecord& call) {
    return call.name == "aten::mm" && call.flops == 2 * 8 * 8 * 8 &&
           call.written_bytes == 2 * 8 * 8;
  }));
}

}  // namespace
}  // namespace warpsim::test
