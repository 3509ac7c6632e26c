// Which tensors a GPU's bulk copies can take. A refusal comes with a note that names the rule.
#pragma once

#include <cstdint>
#include <span>

#include "shared/gpu/gpu.h"
#include "sim/memory/tensor_map.h"

namespace warpsim::cuda {

/// The three arrays have a value for each size, but for the first stride.
struct TensorDescription {
  memory::TensorElement element;
  uint64_t address;
  std::span<const uint64_t> sizes;
  const uint64_t* strides;
  const uint32_t* box;
  const uint32_t* steps;
  memory::Swizzle swizzle;
  bool fills_with_nan;
};

bool has_tensor_maps(const gpu::Gpu& gpu);
memory::TensorMap tensor_map_of(const gpu::Gpu& gpu, const TensorDescription& tensor);
void set_address(memory::TensorMap& map, uint64_t address);

}  // namespace warpsim::cuda
