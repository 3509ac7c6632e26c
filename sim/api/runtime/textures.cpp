// Texture and surface objects.
#include "sim/api/runtime/conversions.h"
#include "sim/cuda/mistakes.h"

using namespace warpsim;
using namespace warpsim::api;

namespace {

/// What an object was made from.
struct Description {
  cudaResourceDesc resource{};
  cudaTextureDesc sampling{};
};

cuda::TextureSource source_of(const cudaResourceDesc& resource) {
  switch (resource.resType) {
    case cudaResourceTypeArray:
      return cuda::TextureSource::in_array(own(resource.res.array.array));
    case cudaResourceTypeMipmappedArray:
      cuda::refuse_unsupported("mipmaps");
    case cudaResourceTypeLinear: {
      const auto& linear = resource.res.linear;
      return cuda::TextureSource::in_buffer(address_of(linear.devPtr), own(linear.desc),
                                            linear.sizeInBytes);
    }
    case cudaResourceTypePitch2D: {
      const auto& plane = resource.res.pitch2D;
      return cuda::TextureSource::in_rows(address_of(plane.devPtr), own(plane.desc),
                                          {plane.width, plane.height}, plane.pitchInBytes);
    }
  }
  throw cuda::Refusal{cuda::Status::InvalidValue};
}

memory::Sampler sampler_of(const cudaTextureDesc& how) {
  if (how.sRGB != 0) {
    cuda::refuse_unsupported("sRGB textures");
  }
  memory::Sampler sampler = cuda::sampler_of(how.filterMode, how.addressMode, how.borderColor);
  sampler.normalized = how.normalizedCoords != 0;
  sampler.reads_fractions = how.readMode == cudaReadModeNormalizedFloat;
  return sampler;
}

Description description_of(State& state, uint64_t handle) {
  return state.textures.description_of<Description>(handle);
}

}  // namespace

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* how, const cudaResourceViewDesc* view) {
  return call_device([&](State& state) {
    if (view != nullptr) {
      cuda::refuse_unsupported("resource views of textures");
    }
    require(texture != nullptr);
    cuda::TextureSource source = source_of(out(resource));
    require(how != nullptr, cudaErrorInvalidResourceHandle);
    source.is_seamless = how->seamlessCubemap != 0;
    *texture = state.textures.create(source, sampler_of(*how), Description{*resource, *how});
  });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
  return call_device([&](State& state) { state.textures.destroy(texture); });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* surface,
                                    const cudaResourceDesc* resource) {
  return call_device([&](State& state) {
    require(surface != nullptr && out(resource).resType == cudaResourceTypeArray);
    *surface = state.textures.create(source_of(*resource), std::nullopt, Description{*resource});
  });
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) {
  return cudaDestroyTextureObject(surface);
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource,
                                             cudaTextureObject_t texture) {
  return call_device(
      [&](State& state) { out(resource) = description_of(state, texture).resource; });
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* how, cudaTextureObject_t texture) {
  return call_device([&](State& state) { out(how) = description_of(state, texture).sampling; });
}

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* resource,
                                             cudaSurfaceObject_t surface) {
  return cudaGetTextureObjectResourceDesc(resource, surface);
}
