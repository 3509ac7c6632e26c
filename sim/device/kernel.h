// A kernel that is ready to launch: its code, what it needs of an SM, and its attributes.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "shared/binary/cubin.h"
#include "shared/gpu/launch_check.h"
#include "shared/gpu/occupancy.h"
#include "shared/profile/detail.h"
#include "sim/exec/executable.h"
#include "sim/model/costs.h"
#include "sim/observe/caveats.h"
#include "sim/ptx/syntax.h"

namespace warpsim::device {

class Module;

class Kernel {
 public:
  static constexpr int kDefault = -1;

  /// Without `resources`, the register count is not known. `module` and `declaration` must outlive
  /// the kernel.
  Kernel(Module& module, const gpu::Architecture& architecture, const ptx::Function& declaration,
         uint32_t ptx_architecture, isa::Program program,
         const std::optional<binary::KernelResources>& resources);

  const std::string& name() const { return name_; }
  const std::string& mangled_name() const { return resources_.name; }
  Module& module() const { return module_; }
  const gpu::Architecture& architecture() const { return architecture_; }
  const ptx::Function& declaration() const { return declaration_; }
  uint32_t ptx_architecture() const { return ptx_architecture_; }
  const exec::Executable& executable() const { return executable_; }
  const std::shared_ptr<const KernelCode>& code() const { return code_; }
  const observe::CaveatFinder& caveat_finder() const { return caveat_finder_; }
  const model::KernelCosts& costs() const { return costs_; }
  const binary::KernelResources& resources() const { return resources_; }
  bool knows_registers() const { return knows_registers_; }

  /// These two are false for a value that a GPU refuses.
  bool set_max_dynamic_shared_bytes(int bytes);
  /// The share of an SM's on-chip memory that is to be shared memory, or kDefault.
  bool set_carve_out_percent(int percent);
  int carve_out_percent() const { return carve_out_percent_; }
  void allow_large_clusters(bool allowed) { allows_large_clusters_ = allowed; }
  bool allows_large_clusters() const { return allows_large_clusters_; }
  void reset_attributes();

  gpu::KernelDemand demand() const;
  gpu::Occupancy occupancy(uint64_t threads, uint64_t dynamic_shared_bytes) const;
  /// What the blocks that fit on an SM leave of its on-chip memory.
  uint64_t l1_bytes(const LaunchShape& shape) const;
  /// The dynamic shared memory that CUDA offers each of `blocks` blocks on one SM.
  uint64_t dynamic_shared_bytes_for(uint32_t blocks) const;

  /// Lays out the values that `arguments` point to, one for each parameter.
  std::vector<std::byte> pack(const void* const* arguments) const;

 private:
  gpu::BlockDemand block_demand(uint64_t threads, uint64_t dynamic_shared_bytes) const;

  Module& module_;
  const gpu::Architecture& architecture_;
  const ptx::Function& declaration_;
  const uint32_t ptx_architecture_;
  const std::string name_;
  const exec::Executable executable_;
  const std::shared_ptr<const KernelCode> code_;
  const observe::CaveatFinder caveat_finder_;
  const model::KernelCosts costs_;
  const bool knows_registers_;
  const binary::KernelResources resources_;
  std::atomic<int> max_dynamic_shared_bytes_ = kDefault;
  std::atomic<int> carve_out_percent_ = kDefault;
  std::atomic<bool> allows_large_clusters_ = false;
};

}  // namespace warpsim::device
