// Arrays, and texture and surface objects.
#include <algorithm>
#include <any>
#include <array>
#include <bit>

#include "sim/api/driver/call.h"
#include "sim/cuda/mistakes.h"

using namespace warpsim;
using namespace warpsim::api;
using Kind = memory::TexelFormat::Kind;

namespace {

struct Format {
  CUarray_format name;
  Kind kind;
  uint8_t channel_bytes;
};

constexpr auto kFormats = std::to_array<Format>({
    {CU_AD_FORMAT_UNSIGNED_INT8, Kind::Unsigned, 1},
    {CU_AD_FORMAT_UNSIGNED_INT16, Kind::Unsigned, 2},
    {CU_AD_FORMAT_UNSIGNED_INT32, Kind::Unsigned, 4},
    {CU_AD_FORMAT_SIGNED_INT8, Kind::Signed, 1},
    {CU_AD_FORMAT_SIGNED_INT16, Kind::Signed, 2},
    {CU_AD_FORMAT_SIGNED_INT32, Kind::Signed, 4},
    {CU_AD_FORMAT_HALF, Kind::Float, 2},
    {CU_AD_FORMAT_FLOAT, Kind::Float, 4},
});

memory::TexelFormat format_of(CUarray_format name, unsigned channels) {
  if (name > CU_AD_FORMAT_FLOAT) {
    cuda::refuse_unsupported("compressed, planar and normalized kinds of channel");
  }
  const auto* found = std::ranges::find(kFormats, name, &Format::name);
  require(found != kFormats.end() && (channels == 1 || channels == 2 || channels == 4));
  return {found->kind, static_cast<uint8_t>(channels), found->channel_bytes};
}

CUDA_ARRAY3D_DESCRIPTOR describe(const cuda::Array& array) {
  const memory::TexelFormat format = array.image.format;
  const auto* found = std::ranges::find_if(kFormats, [&](const Format& one) {
    return one.kind == format.kind && one.channel_bytes == format.channel_bytes;
  });
  return {array.size.width, array.size.height, array.size.depth,
          found->name,      format.channels,   array.flags};
}

/// What an object was made from.
struct Description {
  CUDA_RESOURCE_DESC resource{};
  CUDA_TEXTURE_DESC sampling{};
};

cuda::TextureSource source_of(const CUDA_RESOURCE_DESC& resource) {
  switch (resource.resType) {
    case CU_RESOURCE_TYPE_ARRAY:
      return cuda::TextureSource::in_array(own(resource.res.array.hArray));
    case CU_RESOURCE_TYPE_MIPMAPPED_ARRAY:
      cuda::refuse_unsupported("mipmaps");
    case CU_RESOURCE_TYPE_LINEAR: {
      const auto& linear = resource.res.linear;
      return cuda::TextureSource::in_buffer(
          linear.devPtr, format_of(linear.format, linear.numChannels), linear.sizeInBytes);
    }
    case CU_RESOURCE_TYPE_PITCH2D: {
      const auto& plane = resource.res.pitch2D;
      return cuda::TextureSource::in_rows(plane.devPtr, format_of(plane.format, plane.numChannels),
                                          {plane.width, plane.height}, plane.pitchInBytes);
    }
  }
  throw cuda::Refusal{cuda::Status::InvalidValue};
}

/// The driver turns small integers into fractions unless it is told not to.
memory::Sampler sampler_of(const CUDA_TEXTURE_DESC& how, memory::TexelFormat format) {
  if ((how.flags & CU_TRSF_SRGB) != 0) {
    cuda::refuse_unsupported("sRGB textures");
  }
  memory::Sampler sampler = cuda::sampler_of(how.filterMode, how.addressMode, how.borderColor);
  sampler.normalized = (how.flags & CU_TRSF_NORMALIZED_COORDINATES) != 0;
  sampler.reads_fractions = (how.flags & CU_TRSF_READ_AS_INTEGER) == 0 &&
                            format.kind != Kind::Float && format.channel_bytes < 4;
  return sampler;
}

Description description_of(State& state, uint64_t handle) {
  return state.textures.description_of<Description>(handle);
}

}  // namespace

CUresult cuArray3DCreate_v2(CUarray* array, const CUDA_ARRAY3D_DESCRIPTOR* description) {
  return driver_call_device([&](State& state) {
    const CUDA_ARRAY3D_DESCRIPTOR& d = out(description);
    require(array != nullptr);
    *array = ApiHandle(state.arrays.create(format_of(d.Format, d.NumChannels),
                                           {d.Width, d.Height, d.Depth}, d.Flags));
  });
}

CUresult cuArrayCreate_v2(CUarray* array, const CUDA_ARRAY_DESCRIPTOR* description) {
  return driver_call([&](State&) {
    const CUDA_ARRAY_DESCRIPTOR& d = out(description);
    const CUDA_ARRAY3D_DESCRIPTOR whole{d.Width, d.Height, 0, d.Format, d.NumChannels};
    return static_cast<cudaError_t>(cuArray3DCreate_v2(array, &whole));
  });
}

CUresult cuArrayDestroy(CUarray array) {
  return driver_call_device([&](State& state) { state.arrays.destroy(own(array)); });
}

CUresult cuArray3DGetDescriptor_v2(CUDA_ARRAY3D_DESCRIPTOR* description, CUarray array) {
  return driver_call(
      [&](State& state) { out(description) = describe(state.arrays.at(own(array))); });
}

CUresult cuArrayGetDescriptor_v2(CUDA_ARRAY_DESCRIPTOR* description, CUarray array) {
  return driver_call([&](State& state) {
    const CUDA_ARRAY3D_DESCRIPTOR whole = describe(state.arrays.at(own(array)));
    require(whole.Depth == 0);
    out(description) = {whole.Width, whole.Height, whole.Format, whole.NumChannels};
  });
}

CUresult cuTexObjectCreate(CUtexObject* texture, const CUDA_RESOURCE_DESC* resource,
                           const CUDA_TEXTURE_DESC* how, const CUDA_RESOURCE_VIEW_DESC* view) {
  return driver_call_device([&](State& state) {
    if (view != nullptr) {
      cuda::refuse_unsupported("resource views of textures");
    }
    require(texture != nullptr && how != nullptr);
    cuda::TextureSource source = source_of(out(resource));
    source.is_seamless = (how->flags & CU_TRSF_SEAMLESS_CUBEMAP) != 0;
    const memory::Image image = source.array == cuda::ArrayHandle::None
                                    ? source.image
                                    : state.arrays.at(source.array).image;
    *texture =
        state.textures.create(source, sampler_of(*how, image.format), Description{*resource, *how});
  });
}

CUresult cuSurfObjectCreate(CUsurfObject* surface, const CUDA_RESOURCE_DESC* resource) {
  return driver_call_device([&](State& state) {
    require(surface != nullptr && out(resource).resType == CU_RESOURCE_TYPE_ARRAY);
    *surface = state.textures.create(source_of(*resource), std::nullopt, Description{*resource});
  });
}

CUresult cuTexObjectGetResourceDesc(CUDA_RESOURCE_DESC* resource, CUtexObject texture) {
  return driver_call(
      [&](State& state) { out(resource) = description_of(state, texture).resource; });
}

CUresult cuTexObjectGetTextureDesc(CUDA_TEXTURE_DESC* how, CUtexObject texture) {
  return driver_call([&](State& state) { out(how) = description_of(state, texture).sampling; });
}

CUresult cuSurfObjectGetResourceDesc(CUDA_RESOURCE_DESC* resource, CUsurfObject surface) {
  return cuTexObjectGetResourceDesc(resource, surface);
}
