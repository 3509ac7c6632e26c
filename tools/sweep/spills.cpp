#include "tools/sweep/spills.h"

#include <algorithm>
#include <charconv>

namespace warpsim::sweep {
namespace {

/// The number that stands right before `words`; 0 if there is none.
uint64_t number_before(std::string_view line, std::string_view words) {
  const size_t end = line.find(words);
  if (end == std::string_view::npos) {
    return 0;
  }
  const std::string_view before = line.substr(0, end);
  const std::string_view digits = before.substr(before.find_last_not_of("0123456789") + 1);
  uint64_t number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

}  // namespace

CompilerWarnings read_warnings(std::string_view text) {
  CompilerWarnings warnings;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    text.remove_prefix(line.size());
    const Spill spill{number_before(line, " bytes spill stores"),
                      number_before(line, " bytes spill loads")};
    const size_t opening = line.find('\'');
    const size_t closing = line.rfind('\'');
    if (line.starts_with("ptxas") && spill.any() && opening < closing) {
      warnings.spills[std::string(line.substr(opening + 1, closing - opening - 1))] = spill;
    } else {
      warnings.rest += line;
    }
  }
  return warnings;
}

}  // namespace warpsim::sweep
