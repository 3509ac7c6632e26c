// The lists in docs/compatibility.md are drawn from the instruction table and from the library's
// symbols. Where one is out of date, the failure shows the text to put there.
#include <set>
#include <sstream>

#include "shared/support/files.h"
#include "shared/support/process.h"
#include "sim/isa/table.h"
#include "tests/support/catch.h"

namespace warpsim {
namespace {

using Names = std::set<std::string>;

std::string paragraph_of(const Names& names) {
  constexpr size_t kColumns = 100;
  std::string text;
  size_t line_start = 0;
  for (const std::string& name : names) {
    if (text.size() - line_start + name.size() + 3 > kColumns) {
      text.back() = '\n';
      line_start = text.size();
    }
    text += "`" + name + "` ";
  }
  text.back() = '\n';
  return "\n\n" + text;
}

void check_listed(const Names& names) {
  const std::string expected = paragraph_of(names);
  INFO(expected);
  CHECK(
      (read_file(WARPSIM_SOURCE_DIR "/docs/compatibility.md").find(expected) != std::string::npos));
}

TEST_CASE("the manual lists the instructions of the table") {
  Names names;
  for (const isa::Row& row : isa::kTable) {
    std::istringstream spellings{std::string(row.mnemonic)};
    for (std::string spelling; std::getline(spellings, spelling, '|');) {
      const size_t dot = spelling.find('.', spelling.starts_with("cp.async.bulk") ? 9
                                            : spelling.starts_with("cp.")         ? 3
                                                                                  : 0);
      names.insert(spelling.substr(0, dot));
    }
  }
  check_listed(names);
}

TEST_CASE("the manual lists the calls that are built") {
  if (!std::string_view(CUDA_VERSION).starts_with("13.0")) {
    WARN("The list is that of CUDA 13.0.");
    return;
  }
  // What is not built is a weak symbol.
  std::istringstream lines(
      run_captured({.words = {NM, "--dynamic", "--defined-only", RUNTIME}}).output);
  Names names;
  for (std::string address, kind, name; lines >> address >> kind >> name;) {
    if ((kind == "T" || kind == "i") && name.starts_with("cu")) {
      names.insert(name.substr(0, name.find_first_of("@_")));
    }
  }
  check_listed(names);
}

}  // namespace
}  // namespace warpsim
