#include "tools/nvcc/assembler.h"

#include <filesystem>

#include "shared/binary/image.h"
#include "shared/support/exit_status.h"
#include "shared/support/files.h"
#include "shared/support/process.h"
#include "tools/capture/sources.h"

namespace warpsim::compile {

int run_assembler(const std::string& ptxas, std::vector<std::string> words) {
  std::string output = "elf.o";
  std::vector<std::string> texts;
  for (size_t index = 0; index < words.size(); ++index) {
    const std::string& word = words[index];
    if ((word == "-o" || word == "--output-file") && index + 1 < words.size()) {
      output = words[++index];
    } else if (word.starts_with("-o=") || word.starts_with("--output-file=")) {
      output = word.substr(word.find('=') + 1);
    } else if (word.ends_with(".ptx") && std::filesystem::is_regular_file(word)) {
      texts.push_back(capture::with_kept_sources(read_file(word), {}));
    }
  }
  words.insert(words.begin(), ptxas);
  const Exit exit = Child({.words = words}, {}).wait();
  if (exit.succeeded() && !texts.empty() && std::filesystem::is_regular_file(output)) {
    write_file(output, binary::with_ptx(read_file(output), texts));
  }
  return exit.signal != 0 ? kStatusSignalBase + exit.signal : exit.code;
}

}  // namespace warpsim::compile
