// How a Python script is started, whatever packages it has.
#include <filesystem>

#include "shared/support/files.h"
#include "tests/support/catch.h"
#include "tests/support/end_to_end.h"

namespace warpsim::test {
namespace {

TEST_CASE("a script gets the words after --, and its status is the run's") {
  const std::string script = source_file("echo.py", "import sys\nprint(sys.argv[1:])\nsys.exit(3)");
  const Result result = run({script, "--gpu", "t4", "--", "--gpu", "a b"});
  CHECK(result.output == "['--gpu', 'a b']\n");
  CHECK(result.status == 3);
  CHECK_THAT(result.profile.device.name, has_text("T4"));
}

TEST_CASE("the user's own sitecustomize still runs, and sys.path is as without warpsim") {
  const TemporaryFolder own;
  write_file(own.file("sitecustomize.py"), "MARK = 'mine'\n");
  const std::string script =
      source_file("path.py", "import sys, sitecustomize\nprint(sitecustomize.MARK, sys.path[1])");
  CHECK(run({script}, {{"PYTHONPATH", own.path()}}).output == "mine " + own.path() + "\n");
}

TEST_CASE("a script that uses no CUDA has no further module imported") {
  const std::string script =
      source_file("modules.py", "import sys\nprint(sorted({*sys.modules} - {'sitecustomize'}))");
  CHECK(run({script}).output == run_captured({.words = {"python3", script}}).output);
}

TEST_CASE("a missing package is named, with the command that installs it") {
  const std::string without = "import sys\nsys.path.clear()\n";
  const Result numba = run({source_file("no_numba.py", without + "from numba import cuda")});
  CHECK(numba.status == 125);
  CHECK_THAT(numba.diagnostic(DiagnosticKind::Toolchain).remedy,
             has_text("conda-forge numba-cuda"));

  const Result tolerated =
      run({source_file("no_pycuda.py", without + "try: import pycuda\nexcept ImportError: pass")});
  CHECK(tolerated.status == 0);
  CHECK_THAT(tolerated.prose(), has_text("pip install pycuda"));
}

TEST_CASE("a missing Python is named, by a run and by the doctor") {
  const Result result = run({source_file("empty.py", "")}, {{"PATH", "/nowhere"}});
  CHECK(result.status == 125);
  CHECK_THAT(result.prose(), has_text("apt install python3"));
  CHECK_THAT(invoke({"doctor"}, {{"PATH", "/nowhere"}}).output, has_text("without  Numba"));
}

TEST_CASE("what makes no sense for a script is refused") {
  const std::string script = source_file("empty.py", "");
  const auto refusal = [](const Words& words) {
    const Result result = run(words);
    CHECK(result.status == 125);
    return result.prose();
  };
  CHECK_THAT(refusal({"absent.py"}), has_text("absent.py cannot be read"));
  CHECK_THAT(refusal({script, "100"}), has_text("arguments follow --"));
  CHECK_THAT(refusal({script, script}), has_text("Name one script"));
  CHECK_THAT(refusal({script, "-O3"}), has_text("compiles its own kernels"));
  CHECK_THAT(refusal({script, "--as-written"}), has_text("opt=False"));
}

TEST_CASE("an executable script is a command, with its own interpreter and arguments") {
  const TemporaryFolder folder;
  write_file(folder.file("tool.py"), "#!/bin/sh\necho $1\n");
  std::filesystem::permissions(folder.file("tool.py"), std::filesystem::perms::owner_all);
  CHECK(run({folder.file("tool.py"), "word"}).output == "word\n");
}

}  // namespace
}  // namespace warpsim::test
