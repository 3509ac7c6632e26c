#include "sim/api/runtime/conversions.h"

#include <algorithm>
#include <array>

#include "sim/cuda/mistakes.h"

namespace warpsim::api {
namespace {

using cuda::ArrayHandle;
using cuda::CopyEnd;
using Side = CopyEnd::Side;

/// No toolkit has as many kinds of channel.
constexpr int kFirstUnknownKind = 64;

cudaMemcpyKind kind_of(const cuda::CopyParams& copy) {
  if (copy.from.side == Side::Any) {
    return cudaMemcpyDefault;
  }
  if (copy.from.side == Side::Host) {
    return copy.to.side == Side::Host ? cudaMemcpyHostToHost : cudaMemcpyHostToDevice;
  }
  return copy.to.side == Side::Host ? cudaMemcpyDeviceToHost : cudaMemcpyDeviceToDevice;
}

/// With an array on either side, a 3D copy's width counts its texels. So does x, on an array's
/// side.
uint64_t texel_bytes(State& state, ArrayHandle to, ArrayHandle from) {
  const auto bytes_of = [&](ArrayHandle array) {
    return array == ArrayHandle::None ? 0 : state.arrays.at(array).image.format.bytes();
  };
  require(bytes_of(to) == 0 || bytes_of(from) == 0 || bytes_of(to) == bytes_of(from));
  return std::max({bytes_of(to), bytes_of(from), 1U});
}

CopyEnd end_of(cudaArray_t array, const cudaPitchedPtr& box, cudaPos at, cudaExtent extent,
               uint64_t unit) {
  require((array == nullptr) != (box.ptr == nullptr));
  if (array != nullptr) {
    return {.array = own(array), .x_bytes = at.x * unit, .y = at.y, .z = at.z};
  }
  const bool is_one_row = extent.height <= 1 && extent.depth <= 1;
  require((is_one_row || extent.width <= box.pitch) &&
              (extent.depth <= 1 || extent.height <= box.ysize),
          cudaErrorInvalidPitchValue);
  return {Side::Any, address_of(box.ptr), box.pitch, box.ysize, ArrayHandle::None, at.x, at.y,
          at.z};
}

CopyEnd in_symbol(State& state, cuda::Side side, const SymbolCopy& copy, cudaMemcpyKind wrong_way) {
  const memory::Allocation variable =
      state.libraries.variable(state.devices.current(), copy.symbol);
  if (!variable.holds(variable.address + copy.offset, copy.bytes)) {
    cuda::refuse_overrun(side, variable, copy.offset, copy.bytes);
  }
  require(copy.kind != wrong_way && copy.kind != cudaMemcpyHostToHost,
          cudaErrorInvalidMemcpyDirection);
  return {.address = variable.address + copy.offset};
}

}  // namespace

cuda::PoolParams own(const cudaMemPoolProps& properties) {
  cuda::PoolParams params{properties.allocType, properties.handleTypes, own(properties.location)};
#if CUDART_VERSION >= 12020
  params.most_bytes = properties.maxSize;
#endif
  return params;
}

memory::TexelFormat own(const cudaChannelFormatDesc& format) {
  using Kind = memory::TexelFormat::Kind;
  require(static_cast<int>(format.f) < kFirstUnknownKind, cudaErrorInvalidChannelDescriptor);
  if (format.f > cudaChannelFormatKindNone) {
    cuda::refuse_unsupported("compressed, planar and normalized kinds of channel");
  }
  const std::array bits = {format.x, format.y, format.z, format.w};
  const auto channels =
      std::ranges::find_if(bits, [&](int one) { return one != format.x; }) - bits.begin();
  const bool is_float = format.f == cudaChannelFormatKindFloat;
  if (channels == 3 || format.f == cudaChannelFormatKindNone) {
    cuda::refuse_with_note("Making an array or a texture",
                           "a texel has 1, 2 or 4 channels of at most 32 bits",
                           "Pad float3 or uchar3 to four channels, and store a double as an int2.",
                           cuda::Status::InvalidChannelDescriptor);
  }
  require(std::ranges::count(bits, 0) == 4 - channels &&
              (format.x == 32 || format.x == 16 || (format.x == 8 && !is_float)),
          cudaErrorInvalidChannelDescriptor);
  return {is_float                                  ? Kind::Float
          : format.f == cudaChannelFormatKindSigned ? Kind::Signed
                                                    : Kind::Unsigned,
          static_cast<uint8_t>(channels), static_cast<uint8_t>(format.x / 8)};
}

cudaChannelFormatDesc theirs(memory::TexelFormat format) {
  const auto bits = [&](int channel) {
    return channel < format.channels ? 8 * format.channel_bytes : 0;
  };
  return {bits(0), bits(1), bits(2), bits(3), static_cast<cudaChannelFormatKind>(format.kind)};
}

// The runtime hands the driver only 32 bits of the size.
cuda::LaunchParams launch_of(State& state, const void* stub, dim3 grid, dim3 block,
                             size_t shared_bytes) {
  return launch_of(state, stub, {own(grid), own(block), static_cast<uint32_t>(shared_bytes)});
}

cuda::LaunchParams launch_of(State& state, const void* stub, const cudaLaunchConfig_t& config) {
  return with_attributes(
      state, launch_of(state, stub, config.gridDim, config.blockDim, config.dynamicSmemBytes),
      config.attrs, config.numAttrs);
}

cuda::CopyParams copy_of(CopyEnd to, CopyEnd from, device::Extent extent, cudaMemcpyKind kind) {
  require(static_cast<unsigned>(kind) <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  if (kind != cudaMemcpyDefault) {
    const bool to_host = kind == cudaMemcpyHostToHost || kind == cudaMemcpyDeviceToHost;
    const bool from_host = kind == cudaMemcpyHostToHost || kind == cudaMemcpyHostToDevice;
    to.side = to_host ? Side::Host : Side::Device;
    from.side = from_host ? Side::Host : Side::Device;
  }
  return {to, from, extent};
}

cuda::CopyParams copy_of(State& state, const cudaMemcpy3DParms& parameters) {
  const cudaMemcpy3DParms& p = parameters;
  require((p.srcArray == nullptr || p.kind != cudaMemcpyHostToDevice) &&
          (p.dstArray == nullptr || p.kind != cudaMemcpyDeviceToHost));
  const uint64_t unit = texel_bytes(state, own(p.dstArray), own(p.srcArray));
  return copy_of(end_of(p.dstArray, p.dstPtr, p.dstPos, p.extent, unit),
                 end_of(p.srcArray, p.srcPtr, p.srcPos, p.extent, unit),
                 {p.extent.width * unit, p.extent.height, p.extent.depth}, p.kind);
}

cudaMemcpy3DParms theirs(State& state, const cuda::CopyParams& copy) {
  const uint64_t unit = texel_bytes(state, copy.to.array, copy.from.array);
  const auto position = [&](const CopyEnd& end) {
    return cudaPos{end.x_bytes / (end.array == ArrayHandle::None ? 1 : unit), end.y, end.z};
  };
  const auto box = [](const CopyEnd& end) {
    return cudaPitchedPtr{pointer_to(end.address), end.pitch, end.pitch, end.rows};
  };
  return {ApiHandle(copy.from.array),
          position(copy.from),
          box(copy.from),
          ApiHandle(copy.to.array),
          position(copy.to),
          box(copy.to),
          {copy.extent.row_bytes / unit, copy.extent.rows, copy.extent.slices},
          kind_of(copy)};
}

cuda::CopyParams SymbolCopy::from(State& state, const void* source) const {
  return copy_of(
      in_symbol(state, {"cudaMemcpyToSymbol", "destination"}, *this, cudaMemcpyDeviceToHost),
      at(source), {bytes}, kind);
}

cuda::CopyParams SymbolCopy::to(State& state, void* destination) const {
  return copy_of(
      at(destination),
      in_symbol(state, {"cudaMemcpyFromSymbol", "source"}, *this, cudaMemcpyHostToDevice), {bytes},
      kind);
}

cuda::FillParams own(const cudaMemsetParams& fill) {
  return {at(fill.dst, fill.pitch),
          {fill.width * fill.elementSize, fill.height},
          fill.value,
          fill.elementSize};
}

cudaMemsetParams theirs(const cuda::FillParams& fill) {
  return {pointer_to(fill.to.address),
          fill.to.pitch,
          fill.value,
          fill.value_bytes,
          fill.extent.row_bytes / fill.value_bytes,
          fill.extent.rows};
}

}  // namespace warpsim::api
