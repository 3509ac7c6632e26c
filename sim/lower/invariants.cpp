#include "sim/lower/invariants.h"

#include <algorithm>

#include "sim/lower/registers.h"

namespace warpsim::lower {
namespace {

using isa::Instruction;
using isa::Opcode;
using isa::Special;

/// For each warp. Many more would crowd the others out of the host's cache.
constexpr uint32_t kMostInvariantBytes = 8 << 10;

bool is_between(Special special, Special first, Special last) {
  return special >= first && special <= last;
}

bool differs_by_lane(Special special) {
  return is_between(special, Special::ThreadX, Special::ThreadZ) ||
         is_between(special, Special::Lane, Special::LanesGe);
}

bool reads_parameter(const Instruction& load, const ConstantBank& constants,
                     uint32_t parameter_bytes) {
  if (load.space != isa::Space::KernelParameter || load.sources[0].is_register()) {
    return false;
  }
  const uint64_t offset = constants.value_of(load.sources[0]) + load.displacement;
  const uint64_t bytes = uint64_t{isa::bytes_of(load.type)} * load.elements;
  return offset < parameter_bytes && bytes <= parameter_bytes - offset && offset % bytes == 0;
}

/// Whether its results follow from its sources, the launch and the lane's place in its block.
bool is_pure(const Instruction& instruction, const ConstantBank& constants,
             uint32_t parameter_bytes) {
  switch (instruction.opcode) {
    case Opcode::Mov:
    case Opcode::Pack:
    case Opcode::Unpack:
    case Opcode::ToGeneric:
    case Opcode::FromGeneric:
      return true;
    case Opcode::ReadSpecial:
      return differs_by_lane(instruction.special) ||
             is_between(instruction.special, Special::BlockSizeX, Special::BlockSizeZ) ||
             is_between(instruction.special, Special::GridSizeX, Special::GridSizeZ);
    case Opcode::Load:
      return reads_parameter(instruction, constants, parameter_bytes);
    default:
      return instruction.unit() == isa::Unit::Arithmetic ||
             instruction.unit() == isa::Unit::Special;
  }
}

}  // namespace

void mark_invariants(Routine& kernel, const ConstantBank& constants, uint32_t parameter_bytes) {
  const std::vector<bool> unset = find_unset_registers(kernel);
  std::vector<uint32_t> writers(kernel.registers.size());
  for (const Instruction& instruction : kernel.code) {
    for (const isa::Operand& result : instruction.results) {
      ++writers[result.offset];
    }
  }
  const auto has_one_value = [&](const isa::Operand& result) {
    return writers[result.offset] == 1 && !unset[result.offset];
  };
  const auto all_sources = [&](const Instruction& instruction, bool VirtualRegister::*property) {
    return std::ranges::all_of(instruction.sources, [&](const isa::Operand& source) {
      return !source.is_register() || kernel.registers[source.offset].*property;
    });
  };
  uint32_t bytes = 0;
  for (Instruction& instruction : kernel.code) {
    if (bytes >= kMostInvariantBytes || instruction.guard.present() ||
        !is_pure(instruction, constants, parameter_bytes) ||
        !all_sources(instruction, &VirtualRegister::invariant) ||
        !std::ranges::all_of(instruction.results, has_one_value)) {
      continue;
    }
    instruction.schedule = isa::Schedule::Invariant;
    const bool is_uniform = all_sources(instruction, &VirtualRegister::uniform) &&
                            !differs_by_lane(instruction.special);
    for (const isa::Operand& result : instruction.results) {
      kernel.registers[result.offset].invariant = true;
      kernel.registers[result.offset].uniform = is_uniform;
      bytes += isa::bytes_of(result.storage);
    }
  }
}

}  // namespace warpsim::lower
