#include "sim/cuda/tensor_maps.h"

#include <string_view>

#include "sim/cuda/mistakes.h"
#include "sim/cuda/status.h"

namespace warpsim::cuda {
namespace {

using memory::kChunkBytes;
using memory::TensorMap;

constexpr uint32_t kHopper = 90;
constexpr uint64_t kLongestSize = uint64_t{1} << 32;
constexpr uint64_t kStrideLimit = uint64_t{1} << 40;

void obey(bool holds, std::string_view rule, Status status = Status::InvalidValue) {
  if (!holds) {
    refuse_with_note("Describing a tensor", rule, "A GPU refuses it too.", status);
  }
}

}  // namespace

bool has_tensor_maps(const gpu::Gpu& gpu) { return gpu.architecture.number() >= kHopper; }

void set_address(TensorMap& map, uint64_t address) {
  obey(address % kChunkBytes == 0, "its address must be a multiple of 16 bytes");
  map.address = address;
}

TensorMap tensor_map_of(const gpu::Gpu& gpu, const TensorDescription& tensor) {
  obey(has_tensor_maps(gpu), "tensor maps need compute capability 9.0, such as --gpu h100",
       Status::NotSupported);
  const size_t rank = tensor.sizes.size();
  obey(rank >= 1 && rank <= TensorMap::kMostDimensions, "it must have 1 to 5 dimensions");
  obey(!tensor.fills_with_nan || tensor.element >= memory::TensorElement::F16,
       "only floats can be filled up with NaN");
  TensorMap map{.last_dimension = static_cast<uint8_t>(rank - 1),
                .element = tensor.element,
                .swizzle = tensor.swizzle,
                .fills_with_nan = tensor.fills_with_nan ? uint8_t{1} : uint8_t{0}};
  set_address(map, tensor.address);
  uint64_t box_bytes = bytes_of(map.element);
  for (size_t axis = 0; axis < rank; ++axis) {
    obey(tensor.sizes[axis] - 1 < kLongestSize, "each size must be from 1 to 2^32");
    obey(tensor.box[axis] - 1 < TensorMap::kLongestBox,
         "each side of its box must be from 1 to 256");
    obey(tensor.steps[axis] - 1 < TensorMap::kLongestStep,
         "each element stride must be from 1 to 8");
    map.sizes[axis] = tensor.sizes[axis];
    map.box[axis] = tensor.box[axis];
    map.steps[axis] = tensor.steps[axis];
    box_bytes *= tensor.box[axis] / tensor.steps[axis];
  }
  for (size_t axis = 0; axis + 1 < rank; ++axis) {
    obey(tensor.strides[axis] % kChunkBytes == 0 && tensor.strides[axis] < kStrideLimit,
         "each stride must be a multiple of 16 bytes, and below 2^40");
    map.strides[axis] = tensor.strides[axis];
  }
  const uint32_t row_bytes = map.box[0] * bytes_of(map.element);
  obey(row_bytes % kChunkBytes == 0, "a row of its box must be a multiple of 16 bytes");
  obey(map.swizzle == memory::Swizzle::None || row_bytes <= span_of(map.swizzle),
       "a row of its box must be no longer than the 32, 64 or 128 bytes of its swizzle");
  obey(box_bytes <= gpu.architecture.shared_bytes_per_sm, "its box must fit in shared memory");
  return map;
}

}  // namespace warpsim::cuda
