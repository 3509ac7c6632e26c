// Arrays, the copies to and from them, and texture and surface objects.
#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "shared/bits.h"
#include "sim/runtime/call.h"
#include "sim/runtime/mistakes.h"
#include "sim/runtime/nodes.h"

using namespace warpsim;
using namespace warpsim::runtime;
using device::Blocking;
using device::Extent;
using device::Place;

namespace {

constexpr size_t kCubeFaces = 6;
constexpr size_t kLongestSide = 1 << 17;
constexpr std::string_view kCreation = "cudaCreateTextureObject";

memory::TexelFormat format_of(const cudaChannelFormatDesc& format) {
  using Kind = memory::TexelFormat::Kind;
  if (format.f > cudaChannelFormatKindNone) {
    refuse_unsupported("compressed, planar and normalized kinds of channel");
  }
  const std::array bits = {format.x, format.y, format.z, format.w};
  const auto channels =
      std::ranges::find_if(bits, [&](int one) { return one != format.x; }) - bits.begin();
  const bool is_float = format.f == cudaChannelFormatKindFloat;
  if (channels == 3 || format.f == cudaChannelFormatKindNone) {
    refuse_with_note("Making an array or a texture",
                     "a texel has 1, 2 or 4 channels of at most 32 bits",
                     "Pad float3 or uchar3 to four channels, and store a double as an int2.",
                     cudaErrorInvalidChannelDescriptor);
  }
  require(std::ranges::count(bits, 0) == 4 - channels &&
              (format.x == 32 || format.x == 16 || (format.x == 8 && !is_float)),
          cudaErrorInvalidChannelDescriptor);
  return {is_float                                  ? Kind::Float
          : format.f == cudaChannelFormatKindSigned ? Kind::Signed
                                                    : Kind::Unsigned,
          static_cast<uint8_t>(channels), static_cast<uint8_t>(format.x / 8)};
}

uint64_t limit_of(Context& context, cudaDeviceAttr attribute) {
  int value = 0;
  cudaDeviceGetAttribute(&value, attribute, static_cast<int>(context.device().number()));
  return value;
}

void require_multiple(std::string_view what, uint64_t number, uint64_t unit,
                      std::string_view remedy) {
  if (unit != 0 && number % unit != 0) {
    refuse_with_note(kCreation, fmt::format("its {} is no multiple of {} bytes", what, unit),
                     remedy);
  }
}

memory::Image image_of(Context& context, const cudaResourceDesc& resource) {
  if (resource.resType == cudaResourceTypeArray) {
    return context.arrays.at(resource.res.array.array).image;
  }
  if (resource.resType == cudaResourceTypeMipmappedArray) {
    refuse_unsupported("mipmaps");
  }
  memory::Image image;
  if (resource.resType == cudaResourceTypeLinear) {
    const auto& linear = resource.res.linear;
    image = {address_of(linear.devPtr), format_of(linear.desc)};
    require(linear.sizeInBytes / image.format.bytes() <=
            limit_of(context, cudaDevAttrMaxTexture1DLinearWidth));
    image.width = linear.sizeInBytes / image.format.bytes();
    image.row_pitch = linear.sizeInBytes;
    image.is_buffer = true;
  } else {
    const auto& plane = resource.res.pitch2D;
    image = {address_of(plane.devPtr),
             format_of(plane.desc),
             static_cast<uint32_t>(plane.width),
             static_cast<uint32_t>(plane.height),
             1,
             plane.pitchInBytes};
    require(plane.width <= limit_of(context, cudaDevAttrMaxTexture2DLinearWidth) &&
            plane.height <= limit_of(context, cudaDevAttrMaxTexture2DLinearHeight) &&
            plane.pitchInBytes <= limit_of(context, cudaDevAttrMaxTexture2DLinearPitch) &&
            plane.width * image.format.bytes() <= plane.pitchInBytes);
    require_multiple("pitch", plane.pitchInBytes,
                     limit_of(context, cudaDevAttrTexturePitchAlignment),
                     "Allocate with cudaMallocPitch, and pass the pitch that it gives.");
  }
  require(image.width > 0 && image.height > 0);
  const std::optional<memory::Allocation> allocation = context.memory().find(image.address);
  if (!allocation || !allocation->holds(image.address, image.bytes())) {
    refuse_range(context.memory(), {kCreation, "memory"}, image.address, image.bytes());
  }
  require_multiple(
      "offset into the allocation", image.address - allocation->address,
      limit_of(context, cudaDevAttrTextureAlignment),
      "Start the texture where the allocation starts, and add the offset to the index.");
  return image;
}

memory::Sampler sampler_of(const cudaTextureDesc& how, const memory::Image& image) {
  if (how.sRGB != 0) {
    refuse_unsupported("sRGB textures");
  }
  const bool holds_floats = image.format.kind == memory::TexelFormat::Kind::Float;
  memory::Sampler sampler{
      .interpolates = how.filterMode == cudaFilterModeLinear && !image.is_buffer,
      .normalized = how.normalizedCoords != 0 && !image.is_buffer,
      .reads_fractions = how.readMode == cudaReadModeNormalizedFloat};
  if (sampler.reads_fractions && (holds_floats || image.format.channel_bytes == 4)) {
    refuse_with_note(kCreation, "cudaReadModeNormalizedFloat takes integers of 8 or 16 bits",
                     "Set readMode to cudaReadModeElementType.", cudaErrorInvalidNormSetting);
  }
  if (sampler.interpolates && !holds_floats && !sampler.reads_fractions) {
    refuse_with_note(kCreation, "cudaFilterModeLinear cannot give integers",
                     "Store floats, or read small integers with cudaReadModeNormalizedFloat.",
                     cudaErrorInvalidFilterSetting);
  }
  for (size_t axis = 0; axis < sampler.modes.size(); ++axis) {
    require(how.addressMode[axis] <= cudaAddressModeBorder);
    sampler.modes[axis] = static_cast<memory::AddressMode>(how.addressMode[axis]);
  }
  std::ranges::transform(how.borderColor, sampler.border.begin(),
                         [](float value) { return std::bit_cast<uint32_t>(value); });
  return sampler;
}

/// One end of a copy: plain memory with a pitch, or a place in an array.
struct End {
  const void* pointer = nullptr;
  size_t pitch = 0;
  cudaArray_const_t array = nullptr;
  size_t x_bytes = 0;
  size_t y = 0;

  Place place(Context& context, Extent extent) const {
    if (array != nullptr) {
      return place_in_array(context, array, x_bytes, y, 0, extent);
    }
    require(extent.rows <= 1 || extent.row_bytes <= pitch, cudaErrorInvalidPitchValue);
    return {address_of(pointer), pitch};
  }
};

End in_array(cudaArray_const_t array, size_t x_bytes, size_t y) {
  return {nullptr, 0, array, x_bytes, y};
}

cudaError_t copy_rows(End to, End from, Extent extent, cudaMemcpyKind kind,
                      cudaStream_t stream = nullptr, Blocking blocking = Blocking::Yes) {
  return call_device([&](Context& context) {
    enqueue(
        context, stream,
        plan_copy(context, to.place(context, extent), from.place(context, extent), extent, kind),
        blocking);
  });
}

/// An array's rows have no gaps here, so a run of bytes can go on from one to the next.
cudaError_t copy_run(End to, End from, size_t bytes, cudaMemcpyKind kind,
                     cudaStream_t stream = nullptr, Blocking blocking = Blocking::Yes) {
  return call_device([&](Context& context) {
    enqueue(context, stream,
            plan_copy(context, to.place(context, {}), from.place(context, {}), {bytes}, kind),
            blocking);
  });
}

}  // namespace

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                            cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format,
                              cudaExtent extent, unsigned flags) {
  return call_device([&](Context& context) {
    if ((flags & (cudaArraySparse | cudaArrayDeferredMapping)) != 0) {
      refuse_unsupported("sparse arrays");
    }
    require(array != nullptr && extent.width > 0 &&
            std::max({extent.width, extent.height, extent.depth}) <= kLongestSide);
    require((flags & cudaArrayCubemap) == 0 ||
            (extent.width == extent.height && extent.depth > 0 && extent.depth % kCubeFaces == 0));
    const auto side = [](size_t length) {
      return static_cast<uint32_t>(std::max<size_t>(length, 1));
    };
    memory::Image image{0, format_of(out(format)), side(extent.width), side(extent.height),
                        side(extent.depth)};
    image.row_pitch = extent.width * image.format.bytes();
    image.address = context.allocate(image.bytes(), memory::MemoryKind::Device, "cudaMallocArray",
                                     context.device().number());
    *array = const_cast<cudaArray_t>(context.arrays.add({image, *format, extent, flags}));
  });
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width,
                            size_t height, unsigned flags) {
  return cudaMalloc3DArray(array, format, {width, height, 0}, flags);
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  return call_device([&](Context& context) {
    if (array != nullptr) {
      const uint64_t address = context.arrays.at(array).image.address;
      context.synchronize_all();
      context.arrays.remove(array);
      context.heap().free(address);
    }
  });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags,
                             cudaArray_t array) {
  return call_device([&](Context& context) {
    const Array found = context.arrays.at(array);
    give(format, found.format);
    give(extent, found.extent);
    give(flags, found.flags);
  });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) {
  return call_device([&](Context& context) { out(format) = context.arrays.at(array).format; });
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch,
                                size_t width, size_t height, cudaMemcpyKind kind) {
  return copy_rows(in_array(to, x, y), {from, pitch}, {width, height}, kind);
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from,
                                     size_t pitch, size_t width, size_t height, cudaMemcpyKind kind,
                                     cudaStream_t stream) {
  return copy_rows(in_array(to, x, y), {from, pitch}, {width, height}, kind, stream, Blocking::No);
}

cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t width, size_t height, cudaMemcpyKind kind) {
  return copy_rows({to, pitch}, in_array(from, x, y), {width, height}, kind);
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                       size_t y, size_t width, size_t height, cudaMemcpyKind kind,
                                       cudaStream_t stream) {
  return copy_rows({to, pitch}, in_array(from, x, y), {width, height}, kind, stream, Blocking::No);
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y,
                                     cudaArray_const_t from, size_t from_x, size_t from_y,
                                     size_t width, size_t height, cudaMemcpyKind kind) {
  return copy_rows(in_array(to, to_x, to_y), in_array(from, from_x, from_y), {width, height}, kind);
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes,
                              cudaMemcpyKind kind) {
  return copy_run(in_array(to, x, y), {from}, bytes, kind);
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from,
                                   size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_run(in_array(to, x, y), {from}, bytes, kind, stream, Blocking::No);
}

cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                cudaMemcpyKind kind) {
  return copy_run({to}, in_array(from, x, y), bytes, kind);
}

cudaError_t cudaMemcpyFromArrayAsync(void* to, cudaArray_const_t from, size_t x, size_t y,
                                     size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_run({to}, in_array(from, x, y), bytes, kind, stream, Blocking::No);
}

cudaError_t cudaMemcpyArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from,
                                   size_t from_x, size_t from_y, size_t bytes,
                                   cudaMemcpyKind kind) {
  return copy_run(in_array(to, to_x, to_y), in_array(from, from_x, from_y), bytes, kind);
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* how, const cudaResourceViewDesc* view) {
  return call_device([&](Context& context) {
    if (view != nullptr) {
      refuse_unsupported("resource views of textures");
    }
    const memory::Image image = image_of(context, out(resource));
    const memory::Sampler sampler = sampler_of(out(how), image);
    if (how->seamlessCubemap != 0 && sampler.interpolates &&
        resource->resType == cudaResourceTypeArray &&
        (context.arrays.at(resource->res.array.array).flags & cudaArrayCubemap) != 0) {
      refuse_unsupported("filtering across the faces of a cube (seamlessCubemap)");
    }
    require(texture != nullptr);
    *texture = context.memory().textures().add({image, sampler});
    context.texture_sources.put(*texture, {*resource, *how});
  });
}

// Queued kernels may still use it, as they can on a GPU.
cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
  return call_device([&](Context& context) {
    context.texture_sources.remove(texture);
    const auto remove = [&context, texture](void*) { context.memory().textures().remove(texture); };
    context.scheduler().keep_for_queued_work(std::shared_ptr<void>(nullptr, remove));
  });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* surface,
                                    const cudaResourceDesc* resource) {
  return call_device([&](Context& context) {
    require(out(resource).resType == cudaResourceTypeArray);
    out(surface) = context.memory().textures().add({image_of(context, *resource)});
    context.texture_sources.put(*surface, {*resource});
  });
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) {
  return cudaDestroyTextureObject(surface);
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource,
                                             cudaTextureObject_t texture) {
  return call_device([&](Context& context) {
    out(resource) = context.texture_sources.at(texture, cudaErrorInvalidValue).resource;
  });
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* how, cudaTextureObject_t texture) {
  return call_device([&](Context& context) {
    out(how) = context.texture_sources.at(texture, cudaErrorInvalidValue).sampling;
  });
}

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* resource,
                                             cudaSurfaceObject_t surface) {
  return cudaGetTextureObjectResourceDesc(resource, surface);
}
