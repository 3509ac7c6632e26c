#include "sim/ptx/link.h"

#include <algorithm>
#include <map>
#include <set>

#include "shared/support/read_number.h"
#include "sim/ptx/lexer.h"
#include "sim/ptx/module.h"

namespace warpsim::ptx {
namespace {

using Names = std::set<std::string_view>;

/// Calls `visit(name, is_private)` for all that the module declares.
template <class Visit>
void for_each_name(const Module& module, Visit visit) {
  for (const Variable& variable : module.variables()) {
    visit(variable.name, variable.linkage == Linkage::Private);
  }
  for (const Function& function : module.functions()) {
    visit(function.name, function.linkage == Linkage::Private);
  }
}

/// The name of the function whose declaration follows `.func`, and any results.
std::string_view function_name_at(Lexer lexer) {
  if (lexer.at("(")) {
    while (!lexer.at(Token::Kind::End) && lexer.take().text != ")") {
    }
  }
  return lexer.peek().text;
}

class TextLinker {
 public:
  /// `definitions` has the linkage of each function that one of the files defines for all.
  explicit TextLinker(std::map<std::string_view, Linkage> definitions)
      : definitions_(std::move(definitions)) {}

  void append(const Module& module, const Names& renamed, const std::string& suffix) {
    text_ = module.text();
    copied_ = 0;
    Lexer lexer(module.name(), text_);
    if (!joined_.empty()) {
      skip_header(lexer);
    }
    const uint32_t first_file = files_;
    while (!lexer.at(Token::Kind::End)) {
      const Token token = lexer.take();
      if (token.text == ".section") {
        lexer.take();
        lexer.skip_braces();
      } else if (token.text == ".file" || token.text == ".loc" || token.text == "inlined_at") {
        const Token number = lexer.take();
        const uint32_t file = first_file + read_number<uint32_t>(number.text).value_or(0);
        files_ = std::max(files_, file + 1);
        replace(number, std::to_string(file));
      } else if ((token.text == ".extern" || token.text == ".weak") && lexer.accept(".func")) {
        declare_once(lexer, token);
      } else if (renamed.contains(token.text)) {
        replace(token, std::string(token.text) + suffix);
      }
    }
    joined_.append(text_.substr(copied_)).append("\n");
    for (const Function& function : module.functions()) {
      if (function.body && function.linkage != Linkage::Private) {
        defined_.insert(function.name);
      }
    }
  }

  std::string take() { return std::move(joined_); }

 private:
  /// Only the first file keeps its version, target and address size.
  void skip_header(Lexer& lexer) {
    while (lexer.accept(".version") || lexer.accept(".target") || lexer.accept(",") ||
           lexer.accept(".address_size")) {
      const Token last = lexer.take();
      copied_ = last.position.offset + last.text.size();
    }
  }

  /// In one file, ptxas lets nothing follow a function's definition, and no `.extern` precede it.
  void declare_once(Lexer& lexer, const Token& linkage) {
    const std::string_view name = function_name_at(lexer);
    if (defined_.contains(name)) {
      while (!lexer.at(Token::Kind::End) && !lexer.at("{") && !lexer.at(";")) {
        lexer.take();
      }
      if (!lexer.accept(";")) {
        lexer.skip_braces();
      }
      replace(linkage, "");
      copied_ = lexer.peek().position.offset;
    } else if (const auto later = definitions_.find(name); later != definitions_.end()) {
      replace(linkage, later->second == Linkage::Weak ? ".weak" : ".visible");
    }
  }

  void replace(const Token& token, const std::string& replacement) {
    joined_.append(text_.substr(copied_, token.position.offset - copied_)).append(replacement);
    copied_ = token.position.offset + token.text.size();
  }

  const std::map<std::string_view, Linkage> definitions_;
  Names defined_;
  std::string joined_;
  uint32_t files_ = 0;
  std::string_view text_;
  size_t copied_ = 0;
};

}  // namespace

std::string link(const std::string& name, const std::vector<std::string>& texts) {
  if (texts.size() == 1) {
    return texts.front();
  }
  std::vector<Module> modules;
  modules.reserve(texts.size());
  std::map<std::string_view, unsigned> uses;
  for (const std::string& text : texts) {
    for_each_name(modules.emplace_back(name, text),
                  [&](std::string_view symbol, bool) { ++uses[symbol]; });
  }
  std::map<std::string_view, Linkage> definitions;
  for (const Module& module : modules) {
    for (const Function& function : module.functions()) {
      if (function.body && function.linkage != Linkage::Private) {
        definitions.emplace(function.name, function.linkage);
      }
    }
  }
  TextLinker linker(std::move(definitions));
  for (size_t index = 0; index < modules.size(); ++index) {
    Names renamed;
    for_each_name(modules[index], [&](std::string_view symbol, bool is_private) {
      if (is_private && uses[symbol] > 1) {
        renamed.insert(symbol);
      }
    });
    linker.append(modules[index], renamed, "_$_" + std::to_string(index));
  }
  return linker.take();
}

}  // namespace warpsim::ptx
