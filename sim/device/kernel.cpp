#include "sim/device/kernel.h"

#include <algorithm>
#include <cstring>

#include "shared/text.h"
#include "sim/observe/listing.h"

namespace warpsim::device {
namespace {

/// As much as the PTX alone tells.
binary::KernelResources resources_of(const ptx::Function& declaration, const isa::Program& program,
                                     const gpu::Architecture& architecture) {
  binary::KernelResources resources{.name = std::string(declaration.name),
                                    .registers_per_thread = architecture.min_registers_per_thread,
                                    .local_bytes = program.kernel().local_bytes};
  for (const isa::SharedArray& array : program.shared.arrays) {
    resources.static_shared_bytes += array.bytes;
  }
  return resources;
}

}  // namespace

Kernel::Kernel(Module& module, const gpu::Architecture& architecture,
               const ptx::Function& declaration, uint32_t ptx_architecture, isa::Program program,
               const std::optional<binary::KernelResources>& resources)
    : module_(module),
      architecture_(architecture),
      declaration_(declaration),
      ptx_architecture_(ptx_architecture),
      name_(readable_kernel_name(declaration.name)),
      executable_(std::move(program)),
      code_(std::make_shared<KernelCode>(observe::code_of(executable_.program()))),
      caveat_finder_(executable_.program()),
      costs_(model::costs_of(executable_.program())),
      knows_registers_(resources.has_value()),
      resources_(resources ? *resources
                           : resources_of(declaration, executable_.program(), architecture)) {}

bool Kernel::set_max_dynamic_shared_bytes(int bytes) {
  if (bytes < 0 ||
      bytes + resources_.static_shared_bytes > architecture_.max_shared_bytes_per_block_opt_in) {
    return false;
  }
  max_dynamic_shared_bytes_ = bytes;
  return true;
}

bool Kernel::set_carve_out_percent(int percent) {
  if (percent < kDefault || percent > 100) {
    return false;
  }
  carve_out_percent_ = percent;
  return true;
}

void Kernel::reset_attributes() {
  max_dynamic_shared_bytes_ = kDefault;
  carve_out_percent_ = kDefault;
  allows_large_clusters_ = false;
}

gpu::KernelDemand Kernel::demand() const {
  gpu::KernelDemand demand{.registers_per_thread = resources_.registers_per_thread,
                           .static_shared_bytes = resources_.static_shared_bytes,
                           .required_block = declaration_.required_threads};
  if (declaration_.max_threads) {
    demand.max_threads_per_block = declaration_.max_threads->volume();
  }
  if (const int bytes = max_dynamic_shared_bytes_; bytes != kDefault) {
    demand.max_dynamic_shared_bytes = bytes;
  }
  return demand;
}

gpu::BlockDemand Kernel::block_demand(uint64_t threads, uint64_t dynamic_shared_bytes) const {
  gpu::BlockDemand block{threads, resources_.registers_per_thread,
                         resources_.static_shared_bytes + dynamic_shared_bytes};
  if (const int percent = carve_out_percent_; percent != kDefault) {
    block.carve_out_percent = percent;
  }
  return block;
}

gpu::Occupancy Kernel::occupancy(uint64_t threads, uint64_t dynamic_shared_bytes) const {
  return gpu::occupancy_of(architecture_, block_demand(threads, dynamic_shared_bytes));
}

uint64_t Kernel::l1_bytes(const LaunchShape& shape) const {
  const gpu::BlockDemand block = block_demand(shape.block.volume(), shape.dynamic_shared_bytes);
  uint64_t shared_bytes = gpu::carve_out_bytes_for(architecture_, block);
  if (!block.carve_out_percent) {
    // The driver takes the smallest carve-out that costs no block.
    const uint64_t needed = gpu::occupancy_of(architecture_, block).blocks_per_sm *
                            gpu::shared_bytes_per_block(architecture_, block.shared_bytes);
    const auto enough = std::ranges::lower_bound(architecture_.carve_out_bytes, needed);
    shared_bytes = enough == architecture_.carve_out_bytes.end() ? shared_bytes : *enough;
  }
  return architecture_.l1_and_shared_bytes -
         std::min<uint64_t>(shared_bytes, architecture_.l1_and_shared_bytes);
}

// CUDA's answer leaves out the system's reserve, so it can be too much for that many blocks.
uint64_t Kernel::dynamic_shared_bytes_for(uint32_t blocks) const {
  const uint64_t most = gpu::max_dynamic_shared_bytes(architecture_, demand());
  if (blocks == 1) {
    return most;
  }
  uint64_t share = gpu::carve_out_bytes_for(architecture_, block_demand(1, 0)) / blocks;
  share -= share % architecture_.shared_allocation_unit_bytes;
  return std::min(most, share - std::min(share, resources_.static_shared_bytes));
}

std::vector<std::byte> Kernel::pack(const void* const* arguments) const {
  std::vector<std::byte> packed(executable_.program().parameter_bytes);
  for (const ptx::Variable& parameter : declaration_.parameters) {
    std::memcpy(packed.data() + parameter.offset, *arguments++, parameter.bytes);
  }
  return packed;
}

}  // namespace warpsim::device
