// Runs NVIDIA's assembler, linker and disassembler, and keeps what they make in the user's cache.
#pragma once

#include <string>
#include <vector>

#include "shared/binary/fat_binary.h"
#include "shared/gpu/gpu.h"
#include "shared/records/settings.h"

namespace warpsim::device {

/// The architecture that code is made for: the GPU's own, unless the toolkit cannot compile for
/// that.
class Target {
 public:
  Target(const gpu::Gpu& gpu, const RunSettings& settings);

  /// 90 for sm_90.
  uint32_t number() const { return number_; }
  /// "sm_90", or "sm_90a" where the PTX runs on nothing else.
  std::string name_for(std::string_view ptx) const;
  /// Null if none of that kind runs on it.
  const binary::Entry* best_in(const binary::Container& container, binary::EntryKind kind) const;
  /// The best PTX of each file that has any, but for that of NVIDIA's device runtime.
  std::vector<std::string> ptx_in(const binary::FatBinary& binary) const;

 private:
  uint32_t own_;
  uint32_t number_;
};

/// The cubin, with line information. `options` are separated by spaces, and name the architecture.
/// Throws an Error: of the kind BadInput where the PTX is at fault, as a GPU's driver would refuse
/// it too.
std::string assemble(const RunSettings& settings, const std::string& ptx,
                     const std::string& options);

/// One cubin of relocatable ones. `target` is as "sm_90". Throws as assemble() does.
std::string link(const RunSettings& settings, const std::vector<std::string>& cubins,
                 const std::string& target);

/// The listing. Throws an Error.
std::string disassemble(const RunSettings& settings, const std::string& cubin);

}  // namespace warpsim::device
