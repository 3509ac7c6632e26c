#include "sim/ptx/declarations.h"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <string>

#include "shared/support/bits.h"
#include "sim/ptx/expressions.h"

namespace warpsim::ptx {
namespace {

constexpr uint64_t kMaxVariableBytes = uint64_t{1} << 40;
constexpr uint64_t kMaxAlignment = uint64_t{1} << 23;
constexpr uint64_t kMaxRegisterRange = uint64_t{1} << 24;
constexpr uint32_t kMaxParameterRange = 1024;
/// Far more than any GPU takes, so that it is the launch that tells the real limit.
constexpr uint64_t kMaxParameterBytes = uint64_t{1} << 24;

struct ScalarType {
  std::string_view name;
  uint32_t bits;
};

constexpr auto kScalarTypes = std::to_array<ScalarType>(
    {{".pred", 1},    {".b8", 8},       {".u8", 8},         {".s8", 8},     {".b16", 16},
     {".u16", 16},    {".s16", 16},     {".f16", 16},       {".bf16", 16},  {".b32", 32},
     {".u32", 32},    {".s32", 32},     {".f32", 32},       {".f16x2", 32}, {".bf16x2", 32},
     {".b64", 64},    {".u64", 64},     {".s64", 64},       {".f64", 64},   {".b128", 128},
     {".texref", 64}, {".surfref", 64}, {".samplerref", 64}});

std::optional<StateSpace> space_named(std::string_view word) {
  using enum StateSpace;
  static constexpr auto kSpaces =
      std::to_array<std::pair<std::string_view, StateSpace>>({{".reg", Register},
                                                              {".global", Global},
                                                              {".const", Constant},
                                                              {".shared", Shared},
                                                              {".local", Local},
                                                              {".param", Parameter}});
  for (const auto& [name, space] : kSpaces) {
    if (name == word) {
      return space;
    }
  }
  return std::nullopt;
}

/// What the variables of one declaration have in common.
struct Qualifiers {
  Variable variable;
  std::string_view type;

  uint32_t scalar_bytes() const { return divide_up(variable.scalar_bits, 8); }
  bool is_opaque() const { return type.ends_with("ref"); }
};

uint32_t parse_alignment(Lexer& lexer) {
  const Position start = lexer.peek().position;
  const uint64_t alignment = parse_count(lexer, "an alignment", kMaxAlignment);
  if (!std::has_single_bit(alignment)) {
    lexer.fail(start, "An alignment must be a power of two.");
  }
  return alignment;
}

/// What follows .attribute. Returns whether .managed is among them.
bool parse_attributes(Lexer& lexer) {
  bool managed = false;
  lexer.expect("(");
  do {
    if (lexer.accept(".managed")) {
      managed = true;
    } else {
      // It names an identifier that host and device agree on.
      lexer.expect(".unified");
      lexer.expect("(");
      do {
        parse_expression(lexer);
      } while (lexer.accept(","));
      lexer.expect(")");
    }
  } while (lexer.accept(","));
  lexer.expect(")");
  return managed;
}

/// What follows .ptr describes the memory pointed to, not the parameter.
void parse_pointee(Lexer& lexer) {
  if (at_variables(lexer)) {
    lexer.take();
  }
  if (lexer.accept(".align")) {
    parse_alignment(lexer);
  }
}

Qualifiers parse_qualifiers(Lexer& lexer) {
  const auto space = space_named(lexer.peek().text);
  if (!space) {
    lexer.fail_expecting("a state space such as .param");
  }
  lexer.take();
  Qualifiers result;
  Variable& variable = result.variable;
  variable.space = *space;
  std::optional<uint32_t> alignment;
  while (lexer.at(Token::Kind::Directive) || result.type.empty()) {
    if (lexer.accept(".align")) {
      alignment = parse_alignment(lexer);
    } else if (lexer.accept(".attribute")) {
      variable.managed |= parse_attributes(lexer);
    } else if (lexer.accept(".ptr")) {
      parse_pointee(lexer);
    } else if (lexer.at(".v2") || lexer.at(".v4") || lexer.at(".v8")) {
      variable.elements = lexer.take().text.back() - '0';
    } else {
      const auto* type = std::ranges::find(kScalarTypes, lexer.peek().text, &ScalarType::name);
      if (type == kScalarTypes.end() || !result.type.empty()) {
        lexer.fail_expecting(result.type.empty() ? "a type such as .b32" : "a name");
      }
      result.type = lexer.take().text;
      variable.scalar_bits = type->bits;
    }
  }
  variable.bytes = result.scalar_bytes() * variable.elements;
  variable.alignment = std::max<uint32_t>(alignment.value_or(1), variable.bytes);
  if (variable.space == StateSpace::Register && result.type == ".b128") {
    variable.scalar_bits /= 2;
    variable.elements *= 2;
  }
  return result;
}

/// Reads the initializer of one variable.
class InitializerParser {
 public:
  /// `extents` has the outermost dimension first; that one is 0 if it was left open.
  InitializerParser(Lexer& lexer, const Qualifiers& qualifiers, Variable& variable,
                    std::vector<uint64_t> extents)
      : lexer_(lexer), qualifiers_(qualifiers), variable_(variable), extents_(std::move(extents)) {
    if (variable.elements > 1) {
      extents_.push_back(variable.elements);
    }
  }

  void parse() {
    const uint64_t bytes = parse_level(0, 0);
    variable_.bytes = std::max(variable_.bytes, bytes);
  }

 private:
  /// Returns how many bytes the items that were given span.
  uint64_t parse_level(size_t level, uint64_t offset) {
    if (level == extents_.size()) {
      parse_scalar(offset);
      return qualifiers_.scalar_bytes();
    }
    uint64_t stride = qualifiers_.scalar_bytes();
    for (size_t inner = level + 1; inner < extents_.size(); ++inner) {
      stride *= extents_[inner];
    }
    const uint64_t room = extents_[level] != 0 ? extents_[level] : kMaxVariableBytes / stride;
    uint64_t count = 0;
    lexer_.expect("{");
    if (!lexer_.at("}")) {
      do {
        if (count == room) {
          lexer_.fail(lexer_.peek().position, "The initializer has more values than the " +
                                                  std::to_string(room) + " that fit.");
        }
        parse_level(level + 1, offset + count++ * stride);
      } while (lexer_.accept(","));
    }
    lexer_.expect("}");
    return count * stride;
  }

  void parse_scalar(uint64_t offset) {
    if (at_symbol()) {
      parse_address(offset, UINT64_MAX);
      return;
    }
    Literal literal = parse_expression(lexer_);
    if (literal.kind != Literal::Kind::Integer || literal.bits == 0 || !lexer_.accept("(")) {
      store(offset, bits_of(literal));
      return;
    }
    const uint64_t mask = literal.bits;
    if (at_symbol()) {
      parse_address(offset, mask);
    } else {
      store(offset, (parse_integer_expression(lexer_) & mask) >> std::countr_zero(mask));
    }
    lexer_.expect(")");
  }

  bool at_symbol() const { return lexer_.at(Token::Kind::Word) && !lexer_.at("WARP_SZ"); }

  void parse_address(uint64_t offset, uint64_t mask) {
    Token symbol = lexer_.take();
    const bool generic = symbol.text == "generic" && lexer_.accept("(");
    if (generic) {
      symbol = lexer_.expect(Token::Kind::Word, "a variable's name");
      lexer_.expect(")");
    }
    variable_.addresses.push_back({offset, qualifiers_.scalar_bytes(), symbol.text,
                                   parse_offset(lexer_), mask, generic, symbol.position});
  }

  uint64_t bits_of(const Literal& literal) const {
    const bool is_real = literal.kind != Literal::Kind::Integer;
    if (!is_real && qualifiers_.type != ".f32" && qualifiers_.type != ".f64") {
      return literal.bits;
    }
    if (variable_.scalar_bits != 32 && variable_.scalar_bits != 64) {
      lexer_.fail(variable_.position, "A floating-point value needs a type of 32 or 64 bits.");
    }
    return variable_.scalar_bits == 32 ? literal.as_single() : literal.as_double();
  }

  void store(uint64_t offset, uint64_t bits) {
    std::vector<InitialData>& data = variable_.data;
    if (data.empty() || data.back().offset + data.back().bytes.size() != offset) {
      data.push_back({offset, {}});
    }
    for (uint32_t i = 0; i < qualifiers_.scalar_bytes(); ++i, bits >>= 8) {
      data.back().bytes.push_back(static_cast<std::byte>(bits));
    }
  }

  Lexer& lexer_;
  const Qualifiers& qualifiers_;
  Variable& variable_;
  std::vector<uint64_t> extents_;
};

/// Reads any [N][M], and makes the variable as large.
std::vector<uint64_t> parse_extents(Lexer& lexer, Variable& variable) {
  std::vector<uint64_t> extents;
  while (lexer.accept("[")) {
    lexer.check_nesting(extents.size());
    const Position start = lexer.peek().position;
    const uint64_t extent = lexer.at("]") ? 0 : parse_integer_expression(lexer);
    if (extent == 0 && !extents.empty()) {
      lexer.fail(start, "Only an array's first dimension may be left open.");
    }
    if (extent > kMaxVariableBytes / variable.bytes) {
      lexer.fail(start, "This array is larger than any GPU's memory.");
    }
    variable.bytes *= std::max<uint64_t>(extent, 1);
    extents.push_back(extent);
    lexer.expect("]");
  }
  if (!extents.empty() && extents.front() == 0) {
    variable.bytes = 0;
  }
  return extents;
}

Variable parse_declarator(Lexer& lexer, const Qualifiers& qualifiers) {
  Variable variable = qualifiers.variable;
  const Token name = lexer.expect(Token::Kind::Word, "a name");
  variable.name = name.text;
  variable.position = name.position;
  if (variable.space == StateSpace::Register) {
    if (lexer.accept("<")) {
      variable.range = parse_count(lexer, "a number of registers", kMaxRegisterRange);
      lexer.expect(">");
    }
    return variable;
  }
  if (variable.space == StateSpace::Parameter && lexer.accept("<")) {
    variable.range = parse_count(lexer, "a number of parameters", kMaxParameterRange);
    lexer.expect(">");
    return variable;
  }
  std::vector<uint64_t> extents = parse_extents(lexer, variable);
  const bool takes_value =
      variable.space == StateSpace::Global || variable.space == StateSpace::Constant;
  if (takes_value && lexer.accept("=")) {
    if (qualifiers.is_opaque()) {
      lexer.skip_braces();
    } else {
      InitializerParser(lexer, qualifiers, variable, std::move(extents)).parse();
    }
  }
  return variable;
}

std::vector<Variable> parse_parameters(Lexer& lexer) {
  std::vector<Variable> parameters;
  if (!lexer.accept("(") || lexer.accept(")")) {
    return parameters;
  }
  do {
    if (!lexer.at(".param") && !lexer.at(".reg")) {
      lexer.fail_expecting("a parameter, which starts with .param or .reg");
    }
    parameters.push_back(parse_declarator(lexer, parse_qualifiers(lexer)));
    if (parameters.back().range) {
      lexer.fail(parameters.back().position, "A parameter cannot be a range of registers.");
    }
  } while (lexer.accept(","));
  lexer.expect(")");
  return parameters;
}

void place_kernel_parameters(const Lexer& lexer, Function& kernel) {
  uint64_t end = 0;
  for (Variable& parameter : kernel.parameters) {
    if (parameter.space != StateSpace::Parameter) {
      lexer.fail(parameter.position, "A kernel's parameter must be a .param.");
    }
    parameter.offset = round_up(end, parameter.alignment);
    end = parameter.offset + parameter.bytes;
    if (end > kMaxParameterBytes) {
      lexer.fail(parameter.position, "The kernel's parameters are larger than any GPU takes.");
    }
  }
  kernel.parameter_bytes = end;
}

Dim3 parse_extent(Lexer& lexer) {
  Dim3 extent;
  extent.x = parse_count(lexer, "a size");
  if (lexer.accept(",")) {
    extent.y = parse_count(lexer, "a size");
  }
  if (lexer.accept(",")) {
    extent.z = parse_count(lexer, "a size");
  }
  return extent;
}

/// Returns whether there was one.
bool parse_function_directive(Lexer& lexer, Function& function) {
  if (lexer.accept(".maxntid")) {
    function.max_threads = parse_extent(lexer);
  } else if (lexer.accept(".reqntid")) {
    function.required_threads = parse_extent(lexer);
  } else if (lexer.accept(".reqnctapercluster")) {
    function.required_cluster = parse_extent(lexer);
  } else if (lexer.accept(".maxclusterrank")) {
    function.max_cluster_blocks = parse_count(lexer, "a number of blocks");
  } else if (lexer.accept(".blocksareclusters")) {
    function.blocks_are_clusters = true;
  } else if (lexer.accept(".minnctapersm") || lexer.accept(".maxnctapersm")) {
    parse_count(lexer, "a number of blocks");
  } else if (lexer.accept(".maxnreg") || lexer.accept(".abi_preserve") ||
             lexer.accept(".abi_preserve_control")) {
    parse_count(lexer, "a number of registers");
  } else if (lexer.accept(".explicitcluster")) {
    function.explicit_cluster = true;
  } else if (lexer.accept(".pragma")) {
    parse_pragma(lexer);
  } else {
    return lexer.accept(".noreturn");
  }
  return true;
}

void parse_signature(Lexer& lexer, Function& function) {
  if (!function.is_kernel) {
    function.results = parse_parameters(lexer);
  }
  const Token name = lexer.expect(Token::Kind::Word, "the function's name");
  function.name = name.text;
  function.position = name.position;
  function.parameters = parse_parameters(lexer);
  while (parse_function_directive(lexer, function)) {
  }
}

}  // namespace

bool at_variables(const Lexer& lexer) { return space_named(lexer.peek().text).has_value(); }

void parse_variables(Lexer& lexer, bool external, std::vector<Variable>& variables) {
  Qualifiers qualifiers = parse_qualifiers(lexer);
  qualifiers.variable.external = external || qualifiers.is_opaque();
  do {
    variables.push_back(parse_declarator(lexer, qualifiers));
  } while (lexer.accept(","));
  lexer.expect(";");
}

Function parse_function_head(Lexer& lexer) {
  Function function;
  function.is_kernel = lexer.take().text == ".entry";
  if (lexer.accept(".attribute")) {
    parse_attributes(lexer);
  }
  parse_signature(lexer, function);
  if (function.is_kernel) {
    place_kernel_parameters(lexer, function);
  }
  return function;
}

void parse_prototype(Lexer& lexer) {
  Function prototype;
  parse_signature(lexer, prototype);
}

void parse_pragma(Lexer& lexer) {
  do {
    lexer.expect(Token::Kind::String, "a string");
  } while (lexer.accept(","));
  lexer.expect(";");
}

}  // namespace warpsim::ptx
