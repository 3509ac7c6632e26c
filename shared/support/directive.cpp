#include "shared/support/directive.h"

#include <algorithm>
#include <cctype>

#include "shared/support/text.h"

namespace warpsim {
namespace {

bool take_prefix(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  text = found ? trimmed(text.substr(prefix.size())) : text;
  return found;
}

/// What follows "#pragma" or Fortran's sentinel. Those of the fixed form stand in the first column.
std::optional<std::string_view> after_sentinel(std::string_view line) {
  if (line.size() > 1 && line[1] == '$' && (line[0] == 'c' || line[0] == 'C' || line[0] == '*')) {
    return line.substr(2);
  }
  line = trimmed(line);
  if (line.starts_with("!$")) {
    return line.substr(2);
  }
  return take_prefix(line, "#") && take_prefix(line, "pragma") ? std::optional(line) : std::nullopt;
}

std::vector<std::string> words_outside_parentheses(std::string_view text) {
  std::vector<std::string> words;
  int depth = 0;
  bool in_word = false;
  for (const char letter : lower_case(text.substr(0, std::min(text.find("//"), text.find("/*"))))) {
    depth += letter == '(' ? 1 : letter == ')' ? -1 : 0;
    const bool is_word =
        depth == 0 && (std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_');
    if (is_word && !in_word) {
      words.emplace_back();
    }
    if (is_word) {
      words.back() += letter;
    }
    in_word = is_word;
  }
  return words;
}

}  // namespace

bool Directive::has(std::string_view word) const { return std::ranges::count(words, word) != 0; }

bool Directive::starts_kernel() const {
  const std::string first = words.empty() ? "" : words[0];
  if (model == DirectiveModel::OpenAcc) {
    return first == "parallel" || first == "kernels" || first == "serial";
  }
  const std::string second = words.size() < 2 ? "" : words[1];
  return first == "target" && second != "data" && second != "enter" && second != "exit" &&
         second != "update";
}

std::optional<Directive> read_directive(std::string_view line) {
  const std::optional<std::string_view> text = after_sentinel(line);
  if (!text || text->starts_with(' ')) {
    return std::nullopt;
  }
  const std::vector<std::string> words = words_outside_parentheses(*text);
  if (words.empty() || (words[0] != "acc" && words[0] != "omp")) {
    return std::nullopt;
  }
  return Directive{words[0] == "acc" ? DirectiveModel::OpenAcc : DirectiveModel::OpenMp,
                   {words.begin() + 1, words.end()}};
}

}  // namespace warpsim
