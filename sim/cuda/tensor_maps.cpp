#include "sim/cuda/tensor_maps.h"

#include <algorithm>
#include <string_view>

#include "sim/cuda/mistakes.h"
#include "sim/cuda/status.h"

namespace warpsim::cuda {
namespace {

using memory::TensorMap;

constexpr uint32_t kHopper = 90;

void obey(bool holds, std::string_view rule, Status status = Status::InvalidValue) {
  if (!holds) {
    refuse_with_note("Describing a tensor", rule, "A GPU refuses it too.", status);
  }
}

}  // namespace

bool has_tensor_maps(const gpu::Gpu& gpu) { return gpu.architecture.number() >= kHopper; }

void set_address(TensorMap& map, uint64_t address) {
  map.address = address;
  const std::string_view rule = broken_rule(map);
  obey(rule.empty(), rule);
}

TensorMap tensor_map_of(const gpu::Gpu& gpu, const TensorDescription& tensor) {
  obey(has_tensor_maps(gpu), "tensor maps need compute capability 9.0, such as --gpu h100",
       Status::NotSupported);
  const size_t rank = std::min<size_t>(tensor.sizes.size(), TensorMap::kMostDimensions + 1);
  TensorMap map{.last_dimension = static_cast<uint8_t>(rank - 1),
                .element = tensor.element,
                .swizzle = tensor.swizzle,
                .fills_with_nan = tensor.fills_with_nan ? uint8_t{1} : uint8_t{0}};
  if (map.last_dimension < TensorMap::kMostDimensions) {
    std::ranges::copy(tensor.sizes, map.sizes.begin());
    std::copy_n(tensor.strides, rank - 1, map.strides.begin());
    std::copy_n(tensor.box, rank, map.box.begin());
    std::copy_n(tensor.steps, rank, map.steps.begin());
  }
  set_address(map, tensor.address);
  uint64_t box_bytes = bytes_of(map.element);
  for (size_t axis = 0; axis < rank; ++axis) {
    box_bytes *= map.box[axis] / map.steps[axis];
  }
  obey(box_bytes <= gpu.architecture.shared_bytes_per_sm, "its box must fit in shared memory");
  return map;
}

}  // namespace warpsim::cuda
