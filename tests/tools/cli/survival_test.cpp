// Hard surroundings: full disks, damaged caches, crowds, closed pipes, odd names and limits.
#include <filesystem>
#include <list>
#include <nlohmann/json.hpp>

#include "shared/files.h"
#include "shared/profile/json.h"
#include "shared/profile/read.h"
#include "tests/support/catch.h"
#include "tests/support/end_to_end.h"

namespace warpsim {
namespace {

namespace fs = std::filesystem;

std::string fixture(const std::string& name) {
  return WARPSIM_SOURCE_DIR "/tests/tools/cli/format-1/" + name;
}

/// `script` runs warpsim with these words as "$@".
Captured in_shell(const std::string& script, const test::Words& words) {
  Command command = test::warpsim_command(words);
  command.words.insert(command.words.begin(), {"bash", "-c", script, "bash"});
  return run_captured(command);
}

/// Whether `now` has all that `old` has.
bool covers(const nlohmann::json& now, const nlohmann::json& old) {
  const nlohmann::json changes = nlohmann::json::diff(old, now);
  return std::all_of(changes.begin(), changes.end(),
                     [](const nlohmann::json& change) { return change.at("op") == "add"; });
}

TEST_CASE("a profile of format 1 opens whole") {
  const std::string text = read_file(fixture("profile.json"));
  CHECK(covers(nlohmann::json::parse(profile_text(read_profile(text, "profile.json"))),
               nlohmann::json::parse(text)));
  const TemporaryFolder folder;
  CHECK(test::invoke({"report", fixture("profile.json"), "-o", folder.file("page.html")}).status ==
        0);
}

TEST_CASE("a launch file and a device file of format 1 still run") {
  const test::Result result = test::run({"--gpu", fixture("card.gpu"), fixture("scale.launch")});
  INFO(result.errors);
  CHECK(result.status == 0);
  CHECK(result.launch("scale").metrics.get(Metric::GlobalLoadSectors) == 1000 / 4);
}

TEST_CASE("when the disk is full, an older file stays whole, also behind a link") {
  const TemporaryFolder folder;
  write_file(folder.file("old.html"), "precious");
  fs::create_symlink("old.html", folder.file("link.html"));
  for (const char* name : {"old.html", "link.html"}) {
    const Captured result = in_shell(R"(trap '' XFSZ; ulimit -f 8; "$@")",
                                     {"report", fixture("profile.json"), "-o", folder.file(name)});
    CHECK(result.exit.code == 125);
    CHECK(result.errors.find("Cannot write") != std::string::npos);
    CHECK(read_file(folder.file("old.html")) == "precious");
  }
  CHECK(files_in(folder.path(), ".draft").empty());
}

TEST_CASE("a cache that cannot be written or is damaged costs only time") {
  const TemporaryFolder folder;
  write_file(folder.file("file"), "");
  CHECK(test::run({fixture("scale.launch")}, {{"XDG_CACHE_HOME", folder.file("file")}}).status ==
        0);

  const test::Environment cache{{"XDG_CACHE_HOME", folder.path()}};
  const std::string source = test::source_file("seven.cu", "int main() { return 7; }");
  REQUIRE(test::run({source}, cache).status == 7);
  for (const auto& entry : fs::recursive_directory_iterator(folder.file("warpsim"))) {
    if (entry.is_regular_file() && entry.file_size() > 4096) {
      fs::resize_file(entry, 100);
    }
  }
  const test::Result result = test::run({source}, cache);
  INFO(result.errors);
  CHECK(result.status == 7);
}

TEST_CASE("twenty runs at once share one cache") {
  const TemporaryFolder folder;
  Command command =
      test::warpsim_command({"run", fixture("scale.launch")}, {{"XDG_CACHE_HOME", folder.path()}});
  command.words.insert(command.words.begin(), {"bash", "-c", R"("$@" >/dev/null 2>&1)", "bash"});
  std::list<Child> runs;
  for (int run = 0; run < 20; ++run) {
    runs.emplace_back(command);
  }
  for (Child& run : runs) {
    CHECK(run.wait().succeeded());
  }
}

TEST_CASE("a closed pipe ends warpsim without a word") {
  CHECK(in_shell(R"("$@" | true)", {"metrics"}).errors.empty());
}

TEST_CASE("a name may have spaces, quotes and accents, and is never read by a shell") {
  const TemporaryFolder folder;
  const auto run_in = [&](const std::string& name) {
    const std::string odd = folder.file(name);
    fs::create_directory(odd);
    write_file(odd + "/a b.cu", "__global__ void k() {}\nint main() { k<<<1, 1>>>(); }");
    Command command = test::warpsim_command({"run", odd + "/a b.cu", "--json", odd + "/out.json"});
    command.folder = folder.path();
    return run_captured(command);
  };
  const Captured odd = run_in("it's déjà; touch proof");
  INFO(odd.errors);
  CHECK(odd.exit.succeeded());
  for (const char* name : {"$(touch proof)", "`touch proof`"}) {
    CHECK(run_in(name).errors.find("nvcc would let a shell read") != std::string::npos);
  }
  CHECK(!fs::exists(folder.file("proof")));
}

TEST_CASE("a small launch runs within a limit on memory") {
  REQUIRE(test::run({fixture("scale.launch")}).status == 0);
  const Captured result = in_shell(R"(ulimit -v 2000000; "$@")", {"run", fixture("scale.launch")});
  INFO(result.errors);
  CHECK(result.exit.succeeded());
}

}  // namespace
}  // namespace warpsim
