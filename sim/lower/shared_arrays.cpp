#include "sim/lower/shared_arrays.h"

#include <algorithm>
#include <string>

#include "shared/support/bits.h"
#include "shared/support/text.h"

namespace warpsim::lower {
namespace {

using Layout = isa::SharedLayout;

/// A descriptor has two unused bits above its address, so a program need not mask those.
constexpr uint64_t kLastSpan = 3;
constexpr uint64_t kBankPeriod = kBankCount * kBankBytes;
constexpr uint64_t kDynamicAlignment = 16;
constexpr uint64_t kMaxAddress = isa::SharedLayout::kBlockSpan / 2;

/// "tile" for "_ZZ3foovE4tile", which stands for foo()::tile.
std::string source_name(std::string_view symbol) {
  const std::string full = demangled(std::string(symbol.substr(0, symbol.find("_$_"))));
  const size_t colons = full.rfind("::");
  return full.substr(colons == std::string::npos ? 0 : colons + 2);
}

class Placer {
 public:
  explicit Placer(bool follows_gpu) : follows_gpu_(follows_gpu) {}

  isa::SharedArray place(std::string name, uint64_t bytes, uint64_t alignment) {
    const uint64_t packed = round_up(packed_end_, alignment);
    const uint64_t period = std::max(alignment, kBankPeriod);
    const uint64_t span = std::min(end_ / Layout::kHardwareSpan + 1, kLastSpan);
    const uint64_t address = follows_gpu_
                                 ? span * Layout::kHardwareSpan + Layout::kReservedBytes + packed
                                 : round_up(end_ + Layout::kGap, period) + packed % period;
    packed_end_ = packed + bytes;
    end_ = address + bytes;
    return {std::move(name), static_cast<uint32_t>(address), static_cast<uint32_t>(bytes),
            static_cast<uint32_t>(packed)};
  }

  bool overflowed() const { return end_ > kMaxAddress; }

 private:
  bool follows_gpu_;
  uint64_t packed_end_ = 0;
  uint64_t end_ = isa::SharedLayout::kReservedBytes;
};

/// Swizzles follow an address's bits, and a matrix descriptor holds only its lowest 18.
bool needs_gpu_addresses(const Reach::Function& function) {
  return std::ranges::any_of(function.body.instructions, [](const ptx::Instruction& instruction) {
    return instruction.mnemonic.starts_with("wgmma") ||
           instruction.mnemonic.find(".bulk.tensor") != std::string_view::npos;
  });
}

}  // namespace

SharedArrays place_shared_arrays(const ptx::Module& module, const Reach& reach) {
  SharedArrays result;
  Placer placer(std::ranges::any_of(reach.functions, needs_gpu_addresses));
  std::vector<const ptx::Variable*> dynamic;
  uint64_t dynamic_alignment = 1;
  for (const ptx::Variable* variable : reach.shared_variables) {
    if (!variable->external) {
      result.layout.arrays.push_back(
          placer.place(source_name(variable->name), variable->bytes, variable->alignment));
      result.addresses[variable] = result.layout.arrays.back().address;
    } else if (variable->bytes == 0) {
      dynamic.push_back(variable);
      dynamic_alignment =
          std::max({dynamic_alignment, kDynamicAlignment, uint64_t{variable->alignment}});
    }
    if (placer.overflowed()) {
      module.fail(variable->position, "The kernel's shared arrays are larger than any GPU takes.");
    }
  }
  result.layout.dynamic =
      placer.place(dynamic.empty() ? "" : source_name(dynamic.front()->name), 0, dynamic_alignment);
  for (const ptx::Variable* variable : dynamic) {
    result.addresses[variable] = result.layout.dynamic.address;
  }
  return result;
}

}  // namespace warpsim::lower
