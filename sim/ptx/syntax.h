// PTX as it is written: declarations and instructions, with names that are not yet resolved. Every
// string_view points into the text of the Module that it came from.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "shared/geometry/launch_shape.h"

namespace warpsim::ptx {

/// A place in a module's text. Lines and columns count from 1.
struct Position {
  size_t offset = 0;
  uint32_t line = 1;
  uint32_t column = 1;
};

enum class StateSpace : uint8_t { Register, Global, Constant, Shared, Local, Parameter };

/// Who may refer to a name outside functions. Of several weak definitions, any one will do,
/// and of common ones the largest.
enum class Linkage : uint8_t { Private, Visible, Weak, Common };

struct Literal {
  enum class Kind : uint8_t { Integer, Single, Double };

  Kind kind = Kind::Integer;
  uint64_t bits = 0;

  /// The bits of the nearest float and double.
  uint32_t as_single() const;
  uint64_t as_double() const;
};

/// A range of a variable's initial value.
struct InitialData {
  uint64_t offset = 0;
  std::vector<std::byte> bytes;
};

/// A place in a variable's initial value that holds `((symbol + addend) & mask)`, moved down to
/// the mask's lowest bit. The symbol is a variable or a function.
struct InitialAddress {
  uint64_t offset = 0;
  uint32_t bytes = 0;
  std::string_view symbol;
  int64_t addend = 0;
  uint64_t mask = ~uint64_t{0};
  /// Its generic address is meant, not the one in its own space.
  bool generic = false;
  Position position;
};

/// A variable, a parameter, or registers.
struct Variable {
  std::string_view name;
  StateSpace space = StateSpace::Global;
  /// 0 for an array whose size is left open.
  uint64_t bytes = 0;
  uint32_t alignment = 1;
  /// Of one scalar: 1 for a predicate. `elements` is the N of .vN. A register of 128 bits is
  /// taken as a vector of two halves.
  uint32_t scalar_bits = 0;
  uint32_t elements = 1;
  /// The N of `%r<N>`, which declares %r0 up to but not including %rN. A call's
  /// parameters may be declared so too.
  std::optional<uint32_t> range;
  /// Defined elsewhere, or dynamic shared memory: the module gives it no room.
  bool external = false;
  bool managed = false;
  Linkage linkage = Linkage::Private;
  /// Where a kernel's parameter lies in the launch's parameters, or a .const variable in the
  /// constant space.
  uint32_t offset = 0;
  /// Whatever these two leave out starts as zero.
  std::vector<InitialData> data;
  std::vector<InitialAddress> addresses;
  Position position;
};

/// A kernel or a device function, without its body.
struct Function {
  std::string_view name;
  bool is_kernel = false;
  Linkage linkage = Linkage::Private;
  std::vector<Variable> parameters;
  std::vector<Variable> results;
  /// Of a kernel: where its last parameter ends.
  uint32_t parameter_bytes = 0;
  std::optional<Dim3> max_threads;             // .maxntid
  std::optional<Dim3> required_threads;        // .reqntid
  std::optional<Dim3> required_cluster;        // .reqnctapercluster
  bool explicit_cluster = false;               // .explicitcluster
  std::optional<uint32_t> max_cluster_blocks;  // .maxclusterrank
  /// A launch gives its grid in clusters.
  bool blocks_are_clusters = false;
  /// The body's opening brace; none if the function is only declared.
  std::optional<Position> body;
  Position position;
};

struct Operand {
  enum class Kind : uint8_t {
    Name,     // name, !name, name+offset, or name.x with the suffix as part of the name
    Literal,  // literal
    Sink,     // _
    Address,  // [name+offset], where either may be missing; a texture's further operands are parts
    Element,  // name[offset] or name[part+offset], which count in the array's scalars
    Vector,   // {parts}
    Pair,     // part|part
    List,     // (parts)
  };

  Kind kind = Kind::Name;
  bool negated = false;
  std::string_view name;
  int64_t offset = 0;
  Literal literal;
  std::vector<Operand> parts;
  Position position;
};

/// What a .loc says.
struct SourceLine {
  uint32_t file = 0;
  uint32_t line = 0;
  uint32_t column = 0;
  /// The call that this was inlined at: an earlier entry of Body::lines.
  std::optional<uint32_t> inlined_at;
};

struct Instruction {
  /// With its modifiers, as in "ld.global.f32".
  std::string_view mnemonic;
  std::optional<Operand> guard;
  std::vector<Operand> operands;
  /// From the guard to just before the semicolon.
  std::string_view text;
  /// Indices into Body::scopes and Body::lines.
  uint32_t scope = 0;
  std::optional<uint32_t> line;
  Position position;
};

struct Label {
  enum class Kind : uint8_t {
    Code,
    BranchTargets,
    Callees,  // A .callprototype or .calltargets.
  };

  std::string_view name;
  Kind kind = Kind::Code;
  /// The index of the instruction that follows.
  uint32_t instruction = 0;
  std::vector<Operand> targets;
  Position position;
};

/// A pair of braces. Its names hide those of the scopes around it.
struct Scope {
  /// The outermost scope is number 0, and its own parent. A parent comes before its children.
  uint32_t parent = 0;
  std::vector<Variable> variables;
  std::vector<Label> labels;
};

struct Body {
  std::vector<Scope> scopes;
  std::vector<Instruction> instructions;
  std::vector<SourceLine> lines;
};

}  // namespace warpsim::ptx
