#include "sim/memory/tensor_map.h"

namespace warpsim::memory {
namespace {

constexpr uint64_t kLongestSize = uint64_t{1} << 32;
constexpr uint64_t kStrideLimit = uint64_t{1} << 40;
constexpr uint32_t kLongestBox = 256;
constexpr uint32_t kLongestStep = 8;

std::string_view broken_rule_of(const TensorMap& map, unsigned axis) {
  if (map.sizes[axis] - 1 >= kLongestSize) {
    return "each size must be from 1 to 2^32";
  }
  if (map.box[axis] - 1 >= kLongestBox) {
    return "each side of its box must be from 1 to 256";
  }
  if (map.steps[axis] - 1 >= kLongestStep) {
    return "each element stride must be from 1 to 8";
  }
  const uint64_t stride = axis == 0 ? 0 : map.strides[axis - 1];
  return stride % kChunkBytes != 0 || stride >= kStrideLimit
             ? "each stride must be a multiple of 16 bytes, and below 2^40"
             : "";
}

}  // namespace

std::string_view broken_rule(const TensorMap& map) {
  if (map.last_dimension >= TensorMap::kMostDimensions) {
    return "it must have 1 to 5 dimensions";
  }
  if (map.element > TensorElement::Tf32Ftz || map.swizzle > Swizzle::Bytes128) {
    return "its type and its swizzle must be among Hopper's";
  }
  if (map.fills_with_nan != 0 && map.element < TensorElement::F16) {
    return "only floats can be filled up with NaN";
  }
  if (map.address % kChunkBytes != 0) {
    return "its address must be a multiple of 16 bytes";
  }
  for (unsigned axis = 0; axis <= map.last_dimension; ++axis) {
    if (const std::string_view rule = broken_rule_of(map, axis); !rule.empty()) {
      return rule;
    }
  }
  const uint32_t row_bytes = map.box[0] * bytes_of(map.element);
  if (row_bytes % kChunkBytes != 0) {
    return "a row of its box must be a multiple of 16 bytes";
  }
  return map.swizzle != Swizzle::None && row_bytes > span_of(map.swizzle)
             ? "a row of its box must be no longer than the 32, 64 or 128 bytes of its swizzle"
             : "";
}

}  // namespace warpsim::memory
