// The warpsim program.
#include <string>
#include <vector>

#include "tools/cli/commands.h"

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  return warpsim::cli::dispatch(words);
}
