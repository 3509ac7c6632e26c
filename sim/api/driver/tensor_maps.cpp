// Describing tensors for Hopper's bulk copies.
#include <cstring>

#include "sim/api/driver/call.h"
#include "sim/cuda/mistakes.h"
#include "sim/cuda/tensor_maps.h"

using namespace warpsim;
using namespace warpsim::api;
using memory::TensorElement;
using memory::TensorMap;

namespace {

/// The driver has the doubles and the bfloats before the singles that flush.
TensorElement element_of(CUtensorMapDataType type) {
  switch (cuda::checked(type, CU_TENSOR_MAP_DATA_TYPE_TFLOAT32_FTZ)) {
    case CU_TENSOR_MAP_DATA_TYPE_FLOAT64:
      return TensorElement::F64;
    case CU_TENSOR_MAP_DATA_TYPE_BFLOAT16:
      return TensorElement::BF16;
    case CU_TENSOR_MAP_DATA_TYPE_FLOAT32_FTZ:
      return TensorElement::F32Ftz;
    default:
      return static_cast<TensorElement>(type);
  }
}

void store(const TensorMap& map, CUtensorMap* place) {
  require(place != nullptr);
  std::memset(place, 0, TensorMap::kBytes);
  std::memcpy(place, &map, sizeof map);
}

}  // namespace

CUresult cuTensorMapEncodeTiled(CUtensorMap* map, CUtensorMapDataType type, cuuint32_t rank,
                                void* address, const cuuint64_t* sizes, const cuuint64_t* strides,
                                const cuuint32_t* box, const cuuint32_t* steps,
                                CUtensorMapInterleave interleaving, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
  return driver_call_device([&](State& state) {
    require(sizes != nullptr && strides != nullptr && box != nullptr && steps != nullptr);
    cuda::checked(promotion, CU_TENSOR_MAP_L2_PROMOTION_L2_256B);
    if (cuda::checked(interleaving, CU_TENSOR_MAP_INTERLEAVE_32B) !=
        CU_TENSOR_MAP_INTERLEAVE_NONE) {
      cuda::refuse_unsupported("interleaved tensors");
    }
    store(cuda::tensor_map_of(
              state.devices.gpu(),
              {element_of(type),
               address_of(address),
               {sizes, rank},
               strides,
               box,
               steps,
               static_cast<memory::Swizzle>(cuda::checked(swizzle, CU_TENSOR_MAP_SWIZZLE_128B)),
               cuda::checked(fill, CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA) !=
                   CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE}),
          map);
  });
}

CUresult cuTensorMapReplaceAddress(CUtensorMap* map, void* address) {
  return driver_call_device([&](State&) {
    require(map != nullptr);
    TensorMap own{};
    std::memcpy(&own, map, sizeof own);
    cuda::set_address(own, address_of(address));
    store(own, map);
  });
}
