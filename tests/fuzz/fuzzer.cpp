// libFuzzer's entry points. WARPSIM_FUZZED_PARSER names the parser; tools/fuzz.sh sets it.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "tests/fuzz/parsers.h"

namespace {

const warpsim::fuzz::Parser* chosen = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const char* name = std::getenv("WARPSIM_FUZZED_PARSER");
  const auto parsers = warpsim::fuzz::parsers();
  const auto found = std::find_if(parsers.begin(), parsers.end(), [&](const auto& parser) {
    return name != nullptr && parser.name == name;
  });
  if (found == parsers.end()) {
    std::fputs("WARPSIM_FUZZED_PARSER names no parser of tests/fuzz/parsers.cpp.\n", stderr);
    std::exit(EXIT_FAILURE);
  }
  chosen = &*found;
  // Without Graphviz, the page starts no process.
  setenv("PATH", "/nowhere", 1);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  chosen->accepts({reinterpret_cast<const char*>(data), size});
  return 0;
}
