// `warpsim check` finds each planted bug and each barrier that is taken away, and nothing else.
#include <algorithm>
#include <nlohmann/json.hpp>
#include <regex>
#include <set>
#include <sstream>

#include "shared/profile/read.h"
#include "shared/support/files.h"
#include "tests/support/catch.h"
#include "tests/support/end_to_end.h"

namespace warpsim::test {
namespace {

const std::string kFolder = WARPSIM_SOURCE_DIR "/tests/sim/check/";
const std::string kForHopper = "-gencode=arch=compute_90a,code=sm_90a";
const std::string kCases = kFolder + "cases.cu";
const std::string kPrograms = WARPSIM_SOURCE_DIR "/tests/hardware/programs/";

Result check(Words words, const Environment& environment = {}) {
  const TemporaryFolder folder;
  words.insert(words.begin(), {"check", "--json", folder.file("profile.json")});
  Result result = invoke(words, environment);
  if (const std::optional<std::string> json = try_read_file(folder.file("profile.json"))) {
    result.profile = read_profile(*json, "profile.json");
  }
  return result;
}

void check_clean(const Result& result) {
  INFO(result.errors);
  CHECK(result.status == 0);
  CHECK(std::ranges::all_of(result.profile.findings, &Diagnostic::is_informational));
}

struct Mark {
  std::string name;
  std::string kind;
  uint32_t line;
};

std::vector<Mark> marks_in(const std::string& source, const std::regex& pattern) {
  std::vector<Mark> marks;
  std::istringstream lines(read_file(source));
  uint32_t number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    for (std::sregex_iterator match(line.begin(), line.end(), pattern), end;
         match != end && !line.starts_with("//"); ++match) {
      marks.push_back({(*match)[1], (*match)[2], number});
    }
  }
  return marks;
}

bool blames(const Diagnostic& finding, uint32_t line) {
  return finding.location.line == line ||
         std::ranges::any_of(finding.related, [&](const Diagnostic::Related& other) {
           return other.location.line == line;
         });
}

void check_bugs_and_twins(const std::string& source, const std::string& flag) {
  const std::vector<Mark> bugs = marks_in(source, std::regex("BUG (\\w+) ([a-z-]+)"));
  REQUIRE(bugs.size() > 5);
  for (const Mark& bug : bugs) {
    const Result result = check({source, flag, "--", bug.name});
    INFO(bug.name << " with " << flag << "\n" << result.errors);
    CHECK(result.status == (bug.kind == "note" ? 0 : 1));
    CHECK(std::ranges::any_of(result.profile.findings, [&](const Diagnostic& finding) {
      return name_of(finding.kind) == bug.kind && blames(finding, bug.line);
    }));
    check_clean(check({source, flag, "--", bug.name, "mended"}));
  }
}

TEST_CASE("each bug is found at its line, and its twin is not") {
  const std::string level = GENERATE("-O3", "-G");
  check_bugs_and_twins(kFolder + GENERATE("cases.cu", "signals.cu", "unset.cu"), level);
}

TEST_CASE("Hopper's copies and products need their waits") {
  check_bugs_and_twins(kFolder + "hopper.cu", kForHopper);
}

TEST_CASE("a trace names Hopper's copies, waits and products") {
  const Result result =
      invoke({"trace", kFolder + "hopper.cu", kForHopper, "--", "early_product", "mended"});
  CHECK_THAT(result.output + result.errors, has_text("bulk copy: starts") &&
                                                has_text("mbarrier: asks") &&
                                                has_text("wgmma: starts"));
}

TEST_CASE("a descriptor may be a literal, or be made of an address without a mask") {
  // Every element is 16 products of 1 and 2. The first array is where a GPU's shared memory starts.
  const Result result = check({source_file("descriptors.cu", R"(#include <cstdint>
    #include <cstdio>
    __global__ void multiply() {
      __shared__ alignas(1024) unsigned a[512], second[32], third[32], fourth[32], b[64];
      for (int i = threadIdx.x; i < 512; i += 128) a[i] = 0x3c003c00;
      if (threadIdx.x < 32) second[threadIdx.x] = third[threadIdx.x] = fourth[threadIdx.x] = 1;
      if (threadIdx.x < 64) b[threadIdx.x] = 0x40004000;
      __syncthreads();
      asm volatile("" ::"l"(a) : "memory");
      constexpr uint64_t kLayout = 8 << 16 | 16ull << 32;
      float d[4] = {};
      asm volatile("fence.proxy.async; wgmma.fence.sync.aligned;"
                   "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %5, 1, 1, 1, 0, 0;"
                   "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
                   : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
                   : "n"(kLayout | 1024 / 16), "l"(kLayout | __cvta_generic_to_shared(b) / 16) : "memory");
      if (threadIdx.x == 127) printf("%g %u\n", d[3], second[3] + third[4] + fourth[5]);
    }
    int main() { multiply<<<1, 128>>>(); return cudaDeviceSynchronize(); })"),
                               kForHopper});
  check_clean(result);
  CHECK(result.output == "32 3\n");
}

TEST_CASE("the standard idioms have no finding") {
  const std::string level = GENERATE("-O3", "-G");
  const std::string source = kFolder + GENERATE("cases.cu", "signals.cu", "unset.cu");
  const std::vector<Mark> idioms = marks_in(source, std::regex("IDIOM (\\w+)"));
  REQUIRE(idioms.size() > 5);
  for (const Mark& idiom : idioms) {
    CAPTURE(idiom.name, level);
    const Result result = check({source, level, "--", idiom.name});
    check_clean(result);
    CHECK(result.profile.launches.size() == 1);
  }
}

TEST_CASE("the reference programs and the lessons' kernels have no finding") {
  for (const char* name : {"banks", "classics", "coalescing", "divergence", "features", "graphs",
                           "instructions", "libraries", "tensor", "textures", "warps"}) {
    CAPTURE(name);
    check_clean(check({kPrograms + name + ".cu"}));
  }
  for (const char* name : {"hopper", "tensor_maps", "warpgroups"}) {
    CAPTURE(name);
    check_clean(check({kPrograms + name + ".cu", kForHopper, "-lcuda"}));
  }
  check_clean(check({"--ignore", "illegal-launch", kPrograms + "cooperation.cu"}));
  const std::vector<std::string> lessons = files_in(WARPSIM_SOURCE_DIR "/lessons", "");
  REQUIRE(lessons.size() > 10);
  for (const std::string& lesson : lessons) {
    if (try_read_file(lesson + "/better.launch")) {
      CAPTURE(lesson);
      check_clean(check({lesson + "/better.launch"}));
    }
  }
}

TEST_CASE("no algorithm of CUB or Thrust has a finding") {
  // Compiling takes most of the time, so each library gets one of the two kinds of item.
  const auto [source, item] = GENERATE(table<std::string, std::string>(
      {{"cub_algorithms.cu", "Padded"}, {"thrust_algorithms.cu", "int"}}));
  const Result result = check({kFolder + source, "-DITEM_TYPE=" + item, "--", "1", "100", "20011"});
  check_clean(result);
  CHECK(result.profile.launches.size() > 200);
}

TEST_CASE("an unset value is blamed on its read, and its use is named") {
  const std::string source = kFolder + "unset.cu";
  const Diagnostic finding =
      check({source, "-O3", "--", "through_shared"}).diagnostic(DiagnosticKind::UnsetRead);
  CHECK_THAT(finding.cause, has_text("of allocation 3"));
  REQUIRE(finding.related.size() == 1);
  CHECK(finding.related[0].location.line == finding.location.line + 2);
}

/// Makes each barrier and wait depend on a number that the program reads as it starts.
struct Removable {
  std::string text = "#include <cstdlib>\n__device__ int removed;\n";
  std::vector<std::string> statements;

  void add(const std::string& source) {
    const std::regex waits(
        R"((__syncthreads|__syncwarp|[\w:()]+\.sync|__pipeline_wait_prior|\w+\.arrive_and_wait)\(\d?\);)");
    std::istringstream lines(read_file(kPrograms + source));
    for (std::string line; std::getline(lines, line);) {
      std::smatch match;
      if (line.find("\"classics.h\"") != std::string::npos) {
        add("classics.h");
      } else if (line.starts_with("int main()")) {
        text +=
            line +
            " int number = atoi(getenv(\"REMOVED\")); cudaMemcpyToSymbol(removed, &number, 4);\n";
      } else if (std::regex_search(line, match, waits)) {
        statements.emplace_back(source).append(": ").append(line);
        text +=
            match.format("$`if (removed != " + std::to_string(statements.size()) + ") { $& }$'\n");
      } else if (line != "#pragma once") {
        text += line + "\n";
      }
    }
  }
};

TEST_CASE("taking away any barrier or wait of the reference kernels is found") {
  const std::string name = GENERATE("classics.cu", "features.cu");
  Removable program;
  program.add(name);
  REQUIRE(program.statements.size() >= 7);
  const Words words = {source_file(name, program.text), "-I" + kPrograms};
  check_clean(check(words, {{"REMOVED", "0"}}));
  for (size_t number = 1; number <= program.statements.size(); ++number) {
    const Result result = check(words, {{"REMOVED", std::to_string(number)}});
    INFO(number << " " << program.statements[number - 1] << "\n" << result.errors);
    CHECK(std::ranges::count(result.profile.findings, DiagnosticKind::Race, &Diagnostic::kind) > 0);
  }
}

TEST_CASE("a host that reads before it waits gets the old value, and one that polls the new") {
  CHECK(check({kCases, "-O3", "--", "read_too_early"}).output == "0\n");
  CHECK(check({kCases, "-O3", "--", "read_too_early", "mended"}).output == "1\n");
}

TEST_CASE("random kernels have a race just where vector clocks find one") {
  const std::string seed = GENERATE("1", "2", "3");
  const Result result =
      check({WARPSIM_SOURCE_DIR "/tests/sim/check/random_kernels.cu", "--", seed});
  std::set<std::string> expected;
  std::istringstream lines(result.output);
  for (std::string line; std::getline(lines, line);) {
    expected.insert(line);
  }
  std::set<std::string> found;
  for (const Diagnostic& finding : result.profile.findings) {
    found.insert(finding.kernel);
  }
  CAPTURE(seed);
  REQUIRE(expected.size() > 10);
  CHECK(found == expected);
}

TEST_CASE("the findings are the same for any --jobs") {
  const std::string level = GENERATE("-O3", "-G");
  const std::string source = kFolder + "many_blocks.cu";
  const Result alone = check({"--jobs", "1", source, level});
  INFO(level << "\n" << alone.errors);
  std::set<std::string> expected;
  for (const Mark& kernel : marks_in(source, std::regex("KERNEL\\((bad\\w+)"))) {
    expected.insert(kernel.name);
  }
  std::set<std::string> found;
  for (const Diagnostic& finding : alone.profile.findings) {
    found.insert(finding.kernel);
  }
  CHECK(found == expected);
  for (const char* jobs : {"2", "5", "16"}) {
    const Result together = check({"--jobs", jobs, source, level});
    INFO(jobs << " jobs\n" << together.errors);
    CHECK(together.profile.findings == alone.profile.findings);
  }
}

TEST_CASE("a race of lanes and of blocks gets the remedy for blocks") {
  CHECK_THAT(check({kCases, "-O3", "--", "increment"}).diagnostic(DiagnosticKind::Race).remedy,
             has_text("does not order thread blocks"));
}

TEST_CASE("a poll of the default stream is a wait for the other streams") {
  check_clean(check({kCases, "-O3", "--", "polled"}));
}

TEST_CASE("a flag in the host's memory orders work, in both directions") {
  const std::string name =
      GENERATE("busy_meanwhile", "queried_once", "persistent", "allocated_here");
  CAPTURE(name);
  check_clean(check({kFolder + "host_flags.cu", "--", name}));
}

TEST_CASE("neither a sleep nor a cleared environment hides a race") {
  const std::string name = GENERATE("sleeps", "allocated_elsewhere", "cleared_environment");
  const Result result = check({kFolder + "host_flags.cu", "--", name});
  INFO(name << "\n" << result.errors);
  CHECK(result.status == 1);
  CHECK(result.diagnostic(DiagnosticKind::Race).location.known());
}

TEST_CASE("a check whose findings cannot be recorded does not pass") {
  CHECK(check({kFolder + "host_flags.cu", "--", "no_descriptors"}).status != 0);
}

TEST_CASE("a finding inside a library's kernel names the line that called the library") {
  const Diagnostic finding =
      check({kFolder + "library_call.cu"}).diagnostic(DiagnosticKind::OutOfBounds);
  REQUIRE(!finding.related.empty());
  CHECK_THAT(finding.related.back().location.file, has_text("library_call.cu"));
  CHECK(finding.related.back().location.line == 8);
}

TEST_CASE("a host function may wait for a kernel that is held back") {
  check_clean(check({"--timeout", "60", kCases, "-O3", "--", "host_function"}));
}

TEST_CASE("a copy after a stream's free, and a second cudaFreeHost, use what is freed") {
  const std::string name = GENERATE("copied_too_late", "host_freed_twice");
  CHECK_THAT(check({kCases, "-O3", "--", name}).diagnostic(DiagnosticKind::UseAfterFree).cause,
             has_text("already freed"));
}

TEST_CASE("choosing other kinds does not hide the fault that ended the check") {
  CHECK(check({"--only", "race", kCases, "-O3", "--", "stray"}).status == 1);
  const Result ignored = check({"--ignore", "invalid-pointer", kCases, "-O3", "--", "stray"});
  CHECK(ignored.status == 0);
  CHECK_THAT(ignored.errors, has_text("The check is incomplete"));
}

TEST_CASE("a read before its write is a race, or else an unset read where races are not wanted") {
  const auto kinds_with = [](const std::string& only) {
    std::set<DiagnosticKind> kinds;
    const Result result = check({"--only", only, kCases, "-O3", "--", "before_its_write"});
    for (const Diagnostic& finding : result.profile.findings) {
      kinds.insert(finding.kind);
    }
    return kinds;
  };
  CHECK(kinds_with("race,unset-read") == std::set{DiagnosticKind::Race});
  CHECK(kinds_with("unset-read") == std::set{DiagnosticKind::UnsetRead});
}

TEST_CASE("an ignored error and a second free are findings, and a leak is one on request") {
  CHECK_THAT(check({kCases, "-O3", "--", "ignored"}).diagnostic(DiagnosticKind::IgnoredError).cause,
             has_text("cudaSetDevice failed with cudaErrorInvalidDevice"));
  check_clean(check({kCases, "-O3", "--", "ignored", "mended"}));
  const Result twice = check({kCases, "-O3", "--", "freed_twice"});
  REQUIRE(twice.profile.findings.size() == 1);
  CHECK(twice.profile.findings[0].kind == DiagnosticKind::UseAfterFree);
  check_clean(check({kCases, "-O3", "--", "leak"}));
  CHECK_THAT(check({"--leaks", kCases, "-O3", "--", "leak"}).diagnostic(DiagnosticKind::Leak).cause,
             has_text("allocation 4 (cudaMalloc) of 16 KiB"));
}

TEST_CASE("findings are chosen by kind, and waived by line") {
  const std::string line = std::to_string(line_with(read_file(kCases), "BUG reused_tile"));
  const auto status_with = [](const std::string& option, const std::string& value) {
    return check({option, value, kCases, "-O3", "--", "reused_tile"}).status;
  };
  CHECK(status_with("--only", "sync,race") == 1);
  CHECK(status_with("--only", "sync") == 0);
  CHECK(status_with("--ignore", "race") == 0);
  CHECK(status_with("--ignore", "cases.cu:" + line) == 0);
  CHECK(status_with("--ignore", "../check/cases.cu:" + line) == 0);
  CHECK(status_with("--ignore", "ases.cu:" + line) == 1);
  CHECK(status_with("--ignore", "races") == 125);

  const auto status_under = [](const std::string& comment) {
    const std::string source = source_file(
        "waived.cu", "__global__ void k(int* v) { *v += threadIdx.x; }  // " + comment + "\n");
    return check({source, "--grid", "1", "--block", "32", "--arg", "v=int[1]:1"}).status;
  };
  CHECK(status_under("warpsim-ignore race, since any value will do") == 0);
  CHECK(status_under("warpsim-ignore: any value will do") == 0);
  CHECK(status_under("warpsim-ignore sync.") == 1);
  CHECK(status_under("warpsim-ignore oob") == 1);
}

TEST_CASE("SARIF has a race with both its lines") {
  const Result result = check({"--sarif", "-", kCases, "-O3", "--", "half_a_warp"});
  const nlohmann::json results = nlohmann::json::parse(result.output)["runs"][0]["results"];
  REQUIRE(results.size() == 1);
  const uint32_t read = line_with(read_file(kCases), "BUG half_a_warp");
  CHECK(results[0]["ruleId"] == "race");
  CHECK(results[0]["locations"][0]["physicalLocation"]["region"]["startLine"] == read);
  CHECK(results[0]["relatedLocations"][0]["physicalLocation"]["region"]["startLine"] == read - 2);
}

}  // namespace
}  // namespace warpsim::test
