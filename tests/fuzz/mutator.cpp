// Changing single bytes of a text mostly breaks its syntax, and what lies behind the parser is
// never reached. So most mutations here change whole words, numbers, lines and items of lists.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <random>
#include <string>
#include <string_view>

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most_bytes);

namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kLetters =
    "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_%$";
constexpr std::array kNumbers = {"0",
                                 "1",
                                 "2",
                                 "3",
                                 "31",
                                 "32",
                                 "33",
                                 "64",
                                 "255",
                                 "1025",
                                 "65536",
                                 "-1",
                                 "0.5",
                                 "1e-300",
                                 "1e308",
                                 "2147483647",
                                 "2147483648",
                                 "4294967295",
                                 "4294967296",
                                 "9223372036854775807",
                                 "9223372036854775808",
                                 "18446744073709551615"};

class Mutator {
 public:
  Mutator(std::string_view text, unsigned seed) : text_(text), random_(seed) {}

  /// Empty where the bytes are left to libFuzzer.
  std::string mutated() {
    const std::string_view line = run_of("\n", false);
    const std::string_view item = list_item();
    switch (below(8)) {
      case 0:
      case 1:
        return replaced(run_of(kDigits, true), kNumbers[below(kNumbers.size())]);
      case 2:
      case 3:
        return replaced(run_of(kLetters, true), run_of(kLetters, true));
      case 4:
        return replaced(line, below(2) == 0 ? "" : run_of("\n", false));
      case 5:
        return replaced(item, below(2) == 0 ? "" : std::string(item) + std::string(item));
      default:
        return {};
    }
  }

 private:
  size_t below(size_t end) { return random_() % end; }

  /// A run of characters that are `inside` the set or outside it, from anywhere in the text.
  std::string_view run_of(std::string_view set, bool inside) {
    const auto fits = [&](size_t at) { return (set.find(text_[at]) != set.npos) == inside; };
    size_t end = below(text_.size());
    while (end < text_.size() && !fits(end)) {
      ++end;
    }
    size_t start = end;
    while (start > 0 && fits(start - 1)) {
      --start;
    }
    while (end < text_.size() && fits(end)) {
      ++end;
    }
    return text_.substr(start, end - start);
  }

  /// From a comma to the next one of the same list, or to the list's end.
  std::string_view list_item() {
    const size_t start = std::min(text_.find(',', below(text_.size())), text_.size() - 1);
    size_t end = start + 1;
    for (int depth = 0; end < text_.size(); ++end) {
      depth += std::strchr("([{", text_[end]) != nullptr ? 1 : 0;
      depth -= std::strchr(")]}", text_[end]) != nullptr ? 1 : 0;
      if (depth < 0 || (depth == 0 && (text_[end] == ',' || text_[end] == ';'))) {
        break;
      }
    }
    return text_.substr(start, end - start);
  }

  std::string replaced(std::string_view part, std::string_view with) const {
    return std::string(text_).replace(part.data() - text_.data(), part.size(), with);
  }

  std::string_view text_;
  std::mt19937 random_;
};

}  // namespace

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most_bytes,
                                          unsigned seed) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  const bool is_text = size > 0 && bytes.find('\0') == std::string_view::npos;
  const std::string text = is_text ? Mutator(bytes, seed).mutated() : "";
  if (text.empty() || text.size() > most_bytes) {
    return LLVMFuzzerMutate(data, size, most_bytes);
  }
  std::copy(text.begin(), text.end(), data);
  return text.size();
}
