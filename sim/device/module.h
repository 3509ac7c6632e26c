// The device code of one source file on one device: its variables and its kernels. Safe from many
// threads.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "shared/binary/fat_binary.h"
#include "shared/gpu/gpu.h"
#include "shared/records/recorder.h"
#include "shared/records/settings.h"
#include "sim/device/kernel.h"
#include "sim/device/machine_code.h"
#include "sim/device/toolkit.h"
#include "sim/memory/global_memory.h"
#include "sim/ptx/module.h"

namespace warpsim::device {

/// Those that no other file of a link may define too.
std::vector<std::string> functions_defined_by(const std::string& ptx);

class Module : public std::enable_shared_from_this<Module> {
 public:
  /// What a module needs of its device, which outlives it.
  struct Host {
    const gpu::Gpu& gpu;
    const RunSettings& settings;
    memory::GlobalMemory& memory;
    Recorder& recorder;
    uint32_t device = 0;
  };

  /// Reads the PTX that suits the GPU best, and gives its variables their memory. `name` stands for
  /// the module in messages. Managed variables are those of `twin`, the same module on another
  /// device, if there is one. Throws an Error.
  Module(Host host, const binary::FatBinary& binary, const std::string& name,
         std::shared_ptr<const Module> twin);

  /// Lowers the kernel when it is first asked for. The pointer keeps the module alive. Throws an
  /// Error.
  std::shared_ptr<Kernel> kernel(const std::string& mangled_name);
  /// The same by a pointer that device code has taken. Null if it is to no kernel.
  std::shared_ptr<Kernel> kernel_at(uint64_t address);
  std::optional<memory::Allocation> variable(const std::string& mangled_name) const;

  const ptx::Module& ptx() const { return ptx_; }
  uint32_t device() const { return host_.device; }

  /// Gives variables their first values again.
  void reset();

 private:
  /// Frees the variables also when the module's constructor throws.
  struct Variables {
    memory::GlobalMemory& memory;
    ptx::VariableAddresses addresses;
    /// Those that are not the twin's.
    std::map<const ptx::Variable*, memory::Allocation> own;

    ~Variables();
  };

  void allocate_variables();
  void write_initial_values();
  void assemble_once();
  std::unique_ptr<Kernel> make_kernel(const std::string& mangled_name);

  Host host_;
  const std::shared_ptr<const Module> twin_;
  const Target target_;
  const ptx::Module ptx_;
  Variables variables_;

  std::mutex mutex_;
  MachineCode machine_code_;
  bool has_tried_assembling_ = false;
  std::map<std::string, std::unique_ptr<Kernel>> kernels_;
};

}  // namespace warpsim::device
