#include "sim/ptx/module.h"

#include <algorithm>
#include <bit>
#include <mutex>
#include <optional>
#include <utility>

#include "shared/support/bits.h"
#include "shared/support/diagnostic.h"
#include "shared/support/text.h"
#include "sim/ptx/body.h"
#include "sim/ptx/declarations.h"
#include "sim/ptx/expressions.h"
#include "sim/ptx/lexer.h"

namespace warpsim::ptx {
namespace {

constexpr uint64_t kFirstFunctionAddress = 0xE400'0000'0000;
constexpr uint64_t kFunctionSpacing = 16;
constexpr uint64_t kConstantSpaceBytes = 1 << 16;
/// As in global memory, so that a variable's two addresses have the same low bits.
constexpr uint64_t kConstantAlignment = 256;

std::string unquoted(std::string_view quoted) {
  return unescaped_path(quoted.substr(1, quoted.size() - 2));
}

bool is_definition(const Variable& variable) { return !variable.external; }
bool is_definition(const Function& function) { return function.body.has_value(); }

bool may_be_repeated(Linkage linkage) { return linkage >= Linkage::Weak; }
bool is_larger(const Variable& one, const Variable& other) {
  return one.linkage == Linkage::Common &&
         std::pair(one.bytes, one.data.size()) > std::pair(other.bytes, other.data.size());
}
bool is_larger(const Function& /*one*/, const Function& /*other*/) { return false; }

/// Spreads the .const variables over their space, so that an overrun of one is not taken for a use
/// of the next. Where they nearly fill it, the last addresses lie beyond a GPU's.
void place_constants(std::vector<Variable>& variables) {
  std::vector<Variable*> constants;
  uint64_t spare = kConstantSpaceBytes;
  for (Variable& variable : variables) {
    if (variable.space == StateSpace::Constant && !variable.external) {
      constants.push_back(&variable);
      spare -= std::min(spare, variable.bytes + kConstantAlignment);
    }
  }
  const uint64_t gap = std::max(spare / (constants.size() + 1), kConstantAlignment / 2);
  uint64_t end = 0;
  for (Variable* variable : constants) {
    variable->offset =
        round_up(end + gap, std::max<uint64_t>(variable->alignment, kConstantAlignment));
    end = variable->offset + variable->bytes;
  }
}

/// Things in the order of their first declaration, where a definition replaces a declaration.
template <class T>
struct Named {
  std::vector<T> items;
  std::unordered_map<std::string_view, size_t> index;

  void add(const Lexer& lexer, T item) {
    const auto [entry, is_new] = index.try_emplace(item.name, items.size());
    if (is_new) {
      items.push_back(std::move(item));
    } else if (!is_definition(items[entry->second]) ||
               (may_be_repeated(items[entry->second].linkage) && is_definition(item) &&
                (!may_be_repeated(item.linkage) || is_larger(item, items[entry->second])))) {
      items[entry->second] = std::move(item);
    } else if (is_definition(item) && !may_be_repeated(item.linkage)) {
      lexer.fail(item.position, "'" + std::string(item.name) + "' is defined twice.");
    }
  }

  const T* find(std::string_view name) const {
    const auto entry = index.find(name);
    return entry == index.end() ? nullptr : &items[entry->second];
  }
};

}  // namespace

struct Module::State {
  std::string name;
  std::string text;
  std::string_view version;
  std::string_view target;
  Named<Variable> variables;
  Named<Function> functions;
  std::unordered_map<uint32_t, std::string> files;
  std::vector<std::pair<Token, Token>> aliases;

  std::mutex address_taken_mutex;
  std::optional<std::vector<const Function*>> address_taken;

  void parse() {
    Lexer lexer(name, text);
    parse_header(lexer);
    while (!lexer.at(Token::Kind::End)) {
      parse_directive(lexer);
    }
    place_constants(variables.items);
    for (const auto& [alias, original] : aliases) {
      if (functions.find(original.text) == nullptr) {
        lexer.fail(original.position, "There is no function of this name to make an alias of.");
      }
      functions.index[alias.text] = functions.index.at(original.text);
    }
  }

  void parse_header(Lexer& lexer) {
    lexer.expect(".version");
    version = lexer.expect(Token::Kind::Number, "a version such as 8.0").text;
    lexer.expect(".target");
    target = lexer.expect(Token::Kind::Word, "a target such as sm_90").text;
    while (lexer.accept(",")) {
      // The oldest targets had no doubles, and their compilers said so whether or not any are used.
      if (text.find(".f64") == std::string::npos && lexer.accept("map_f64_to_f32")) {
        continue;
      }
      // The modes differ only for textures with a sampler of their own, which are not built.
      if (!lexer.accept("debug") && !lexer.accept("texmode_unified") &&
          !lexer.accept("texmode_independent")) {
        lexer.fail_expecting("debug or a texturing mode");
      }
    }
    if (lexer.accept(".address_size") && !lexer.accept("64")) {
      lexer.fail_expecting("an address size of 64");
    }
  }

  void parse_directive(Lexer& lexer) {
    if (lexer.accept(".file")) {
      parse_file(lexer);
    } else if (lexer.accept(".section")) {
      lexer.expect(Token::Kind::Directive, "a section's name");
      lexer.skip_braces();
    } else if (lexer.accept(".pragma")) {
      parse_pragma(lexer);
    } else if (lexer.accept(".alias")) {
      const Token alias = lexer.expect(Token::Kind::Word, "a function's name");
      lexer.expect(",");
      aliases.emplace_back(alias, lexer.expect(Token::Kind::Word, "a function's name"));
      lexer.expect(";");
    } else if (!lexer.accept(";")) {
      parse_declaration(lexer);
    }
  }

  void parse_file(Lexer& lexer) {
    std::string& path = files[parse_count(lexer, "a file's number")];
    path = unquoted(lexer.expect(Token::Kind::String, "a path in quotes").text);
    // Clang may give the folder and the file apart.
    if (lexer.at(Token::Kind::String)) {
      const std::string file = unquoted(lexer.take().text);
      path = file.starts_with('/') ? file : path + "/" + file;
    }
    while (lexer.accept(",")) {
      parse_count(lexer, "the file's time or size", UINT64_MAX);
    }
  }

  void parse_declaration(Lexer& lexer) {
    const bool external = lexer.accept(".extern");
    Linkage linkage = external ? Linkage::Visible : Linkage::Private;
    while (lexer.at(".visible") || lexer.at(".weak") || lexer.at(".common")) {
      const std::string_view word = lexer.take().text;
      linkage = word == ".visible" ? Linkage::Visible
                : word == ".weak"  ? Linkage::Weak
                                   : Linkage::Common;
    }
    if (lexer.at(".entry") || lexer.at(".func")) {
      Function function = parse_function_head(lexer);
      function.linkage = linkage;
      if (!lexer.accept(";")) {
        function.body = lexer.peek().position;
        lexer.skip_braces();
      }
      functions.add(lexer, std::move(function));
    } else if (lexer.at(".global") || lexer.at(".const") || lexer.at(".shared")) {
      std::vector<Variable> declared;
      parse_variables(lexer, external, declared);
      for (Variable& variable : declared) {
        variable.linkage = linkage;
        variables.add(lexer, std::move(variable));
      }
    } else {
      lexer.fail_expecting("a kernel, a function or a variable");
    }
  }
};

Module::Module(std::string name, std::string text) : state_(std::make_unique<State>()) {
  state_->name = std::move(name);
  state_->text = std::move(text);
  // A fat binary pads its PTX with zeros.
  state_->text.erase(state_->text.find_last_not_of('\0') + 1);
  state_->parse();
}

Module::Module(Module&& other) noexcept = default;
Module& Module::operator=(Module&& other) noexcept = default;
Module::~Module() = default;

const std::string& Module::name() const { return state_->name; }
const std::string& Module::text() const { return state_->text; }
std::string_view Module::version() const { return state_->version; }
std::string_view Module::target() const { return state_->target; }
const std::vector<Variable>& Module::variables() const { return state_->variables.items; }
const std::vector<Function>& Module::functions() const { return state_->functions.items; }

const Variable* Module::find_variable(std::string_view name) const {
  return state_->variables.find(name);
}

const Function* Module::find_function(std::string_view name) const {
  return state_->functions.find(name);
}

const Function* Module::find_kernel(std::string_view name) const {
  const Function* function = find_function(name);
  return function != nullptr && function->is_kernel && function->body ? function : nullptr;
}

std::string_view Module::file(uint32_t number) const {
  const auto entry = state_->files.find(number);
  return entry == state_->files.end() ? std::string_view{} : entry->second;
}

Body Module::parse_body(const Function& function) const {
  Lexer lexer(name(), text(), function.body.value());
  return parse_statements(lexer);
}

uint64_t Module::address_of(const Function& function) const {
  return kFirstFunctionAddress + kFunctionSpacing * (&function - functions().data());
}

const Function* Module::function_at(uint64_t address) const {
  const uint64_t index = (address - kFirstFunctionAddress) / kFunctionSpacing;
  return index < functions().size() && address_of(functions()[index]) == address
             ? &functions()[index]
             : nullptr;
}

const std::vector<const Function*>& Module::address_taken_functions() const {
  const std::lock_guard lock(state_->address_taken_mutex);
  if (state_->address_taken) {
    return *state_->address_taken;
  }
  std::vector<const Function*> taken;
  const auto note = [&](std::string_view symbol) {
    const Function* function = find_function(symbol);
    if (function != nullptr && !function->is_kernel) {
      taken.push_back(function);
    }
  };
  for (const Variable& variable : variables()) {
    for (const InitialAddress& address : variable.addresses) {
      note(address.symbol);
    }
  }
  for (const Function& function : functions()) {
    const Body body = function.body ? parse_body(function) : Body{};
    for (const Instruction& instruction : body.instructions) {
      if (instruction.mnemonic.starts_with("mov") && !instruction.operands.empty()) {
        note(instruction.operands.back().name);
      }
    }
  }
  std::ranges::sort(taken);
  taken.erase(std::unique(taken.begin(), taken.end()), taken.end());
  return state_->address_taken.emplace(std::move(taken));
}

void Module::write_initial_value(const Variable& variable, const VariableAddresses& addresses,
                                 std::span<std::byte> bytes) const {
  for (const InitialData& data : variable.data) {
    std::ranges::copy(data.bytes, bytes.subspan(data.offset).begin());
  }
  for (const InitialAddress& place : variable.addresses) {
    const std::string symbol(place.symbol);
    uint64_t value = 0;
    if (const Function* function = find_function(symbol)) {
      value = address_of(*function);
    } else if (const auto entry = addresses.find(symbol); entry != addresses.end()) {
      const Variable* target = find_variable(symbol);
      const bool is_constant = target != nullptr && target->space == StateSpace::Constant;
      value = is_constant && !place.generic ? target->offset : entry->second;
    } else if (find_variable(symbol) == nullptr) {
      fail(place.position, "'" + symbol + "' is not declared.");
    } else {
      throw Error(DiagnosticKind::Unsupported,
                  "The variable " + std::string(variable.name) + " starts as the address of " +
                      symbol + ", which its own file does not define.",
                  "Define both in one file.");
    }
    value = ((value + place.addend) & place.mask) >> std::countr_zero(place.mask);
    for (std::byte& byte : bytes.subspan(place.offset, place.bytes)) {
      byte = static_cast<std::byte>(value);
      value >>= 8;
    }
  }
}

void Module::fail(const Position& position, std::string cause) const {
  fail_at(name(), position, std::move(cause));
}

}  // namespace warpsim::ptx
