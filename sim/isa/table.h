// The instruction table as C++: the opcodes, and each one's row. instructions.inc has the legend.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace warpsim::isa {

enum class Opcode : uint16_t {
#define INSTRUCTION(opcode, ...) opcode,
#include "sim/isa/instructions.inc"
#undef INSTRUCTION
};

enum class Unit : uint8_t {
  Move,
  Arithmetic,
  Special,     // The special-function unit: roots, logarithms, sines.
  Memory,      // Makes a request.
  Transfer,    // Asynchronous copies, and the barriers in memory that track them.
  Matrix,      // Works on matrices that are spread over the whole warp.
  Texture,     // Textures and surfaces.
  Collective,  // May wait for other lanes of the warp.
  Barrier,     // May wait for other threads of the block.
  Control,     // May go on elsewhere than at the next instruction.
};

struct Row {
  Opcode opcode;
  std::string_view mnemonic;
  std::string_view results;
  std::string_view sources;
  std::string_view types;
  std::string_view modifiers;
  Unit unit;
};

inline constexpr auto kTable = std::to_array<Row>({
#define INSTRUCTION(opcode, mnemonic, results, sources, types, modifiers, unit) \
  {Opcode::opcode, mnemonic, results, sources, types, modifiers, Unit::unit},
#include "sim/isa/instructions.inc"
#undef INSTRUCTION
});

constexpr const Row& row_of(Opcode opcode) { return kTable[static_cast<size_t>(opcode)]; }

}  // namespace warpsim::isa
