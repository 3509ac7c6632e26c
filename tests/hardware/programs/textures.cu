// Textures and surfaces: each geometry, address mode, filter and kind of texel.
#include <cuda_fp16.h>

#include <string>

#include "kit.h"

constexpr int kThreads = 1024;
enum Lookup { kLine, kPlane, kVolume, kLines, kPlanes, kCube, kCubes, kGather, kFetch };

// Coordinates that reach beyond both ends of a texture of about `size`.
__device__ float place(int axis, float size) {
  const unsigned bits = (thread_id() * 3 + axis + 1) * 2654435761U;
  return __fmul_rn(static_cast<int>(bits >> 20) - 1400, size / 1024);
}

template <class T>
__global__ void look_up(T* out, cudaTextureObject_t texture, Lookup how, float size) {
  const float x = place(0, size), y = place(1, size), z = place(2, size);
  const int layer = threadIdx.x % 5;
  T& result = out[thread_id()];
  if (how == kLine)
    result = tex1D<T>(texture, x);
  if (how == kPlane)
    result = tex2D<T>(texture, x, y);
  if (how == kVolume)
    result = tex3D<T>(texture, x, y, z);
  if (how == kLines)
    result = tex1DLayered<T>(texture, x, layer);
  if (how == kPlanes)
    result = tex2DLayered<T>(texture, x, y, layer);
  if (how == kCube)
    result = texCubemap<T>(texture, x, y, z);
  if (how == kCubes)
    result = texCubemapLayered<T>(texture, x, y, z, layer % 2);
  if (how == kGather)
    result = tex2Dgather<T>(texture, x, y, 1);
  if (how == kFetch)
    result = tex1Dfetch<T>(texture, thread_id() - 10);
}

template <class Number>
cudaArray_t filled_array(cudaChannelFormatDesc format, cudaExtent extent, unsigned flags = 0) {
  cudaArray_t array;
  CHECK(cudaMalloc3DArray(&array, &format, extent, flags));
  const size_t row_bytes = extent.width * (format.x + format.y + format.z + format.w) / 8;
  std::vector<Number> numbers;
  for (int number : draw<int>(8192, 256, extent.width))
    numbers.push_back(Number(number));
  cudaMemcpy3DParms copy{};
  copy.extent = {extent.width, extent.height ? extent.height : 1, extent.depth ? extent.depth : 1};
  copy.srcPtr = make_cudaPitchedPtr(numbers.data(), row_bytes, extent.width, copy.extent.height);
  copy.dstArray = array;
  copy.kind = cudaMemcpyHostToDevice;
  CHECK(cudaMemcpy3D(&copy));
  return array;
}

cudaResourceDesc resource_of(cudaArray_t array) {
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeArray;
  resource.res.array.array = array;
  return resource;
}

cudaTextureDesc sampling(cudaTextureAddressMode mode, bool linear, bool normalized) {
  cudaTextureDesc how{};
  how.addressMode[0] = how.addressMode[1] = how.addressMode[2] = mode;
  how.filterMode = linear ? cudaFilterModeLinear : cudaFilterModePoint;
  how.normalizedCoords = normalized;
  for (int channel = 0; channel < 4; ++channel)
    how.borderColor[channel] = 0.25F * channel;
  return how;
}

template <class T = float4>
void show(const std::string& name, const cudaResourceDesc& resource, const cudaTextureDesc& how,
          Lookup lookup) {
  cudaTextureObject_t texture;
  CHECK(cudaCreateTextureObject(&texture, &resource, &how, nullptr));
  Buffer<float> out(kThreads * 4);
  look_up<<<kThreads / 128, 128>>>(reinterpret_cast<T*>(out.data), texture, lookup,
                                   how.normalizedCoords ? 1 : 7);
  how.filterMode == cudaFilterModeLinear ? near(name.c_str(), out) : exact(name.c_str(), out);
  CHECK(cudaDestroyTextureObject(texture));
}

void geometries() {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float2>();
  const struct {
    const char* name;
    Lookup lookup;
    cudaExtent extent;
    unsigned flags;
  } kinds[] = {{"line", kLine, {11, 0, 0}, 0},
               {"plane", kPlane, {8, 6, 0}, 0},
               {"volume", kVolume, {8, 4, 5}, 0},
               {"lines", kLines, {8, 0, 4}, cudaArrayLayered},
               {"planes", kPlanes, {8, 6, 4}, cudaArrayLayered},
               {"cube", kCube, {8, 8, 6}, cudaArrayCubemap},
               {"cubes", kCubes, {8, 8, 12}, cudaArrayCubemap | cudaArrayLayered},
               {"gather", kGather, {8, 6, 0}, cudaArrayTextureGather}};
  const char* modes[] = {"wrap", "clamp", "mirror", "border"};
  for (const auto& kind : kinds) {
    const cudaArray_t array = filled_array<float>(format, kind.extent, kind.flags);
    for (int setting = 0; setting < 16; ++setting) {
      const bool linear = setting & 4, normalized = setting & 8;
      const bool is_cube = kind.flags & cudaArrayCubemap;
      if ((kind.lookup > kPlane && setting % 5 != 1) || (is_cube && !normalized))
        continue;
      show(std::string(kind.name) + " " + modes[setting % 4] + (linear ? " linear" : " point") +
               (normalized ? " normalized" : ""),
           resource_of(array), sampling(cudaTextureAddressMode(setting % 4), linear, normalized),
           kind.lookup);
    }
    CHECK(cudaFreeArray(array));
  }
}

template <class Number, class Whole>
void integers(const std::string& name, cudaChannelFormatDesc format) {
  const cudaResourceDesc resource = resource_of(filled_array<Number>(format, {8, 6, 0}));
  cudaTextureDesc how = sampling(cudaAddressModeClamp, false, false);
  show<Whole>(name + " as it is", resource, how, kPlane);
  how.readMode = cudaReadModeNormalizedFloat;
  show(name + " as a fraction", resource, how, kPlane);
  how.filterMode = cudaFilterModeLinear;
  show(name + " filtered", resource, how, kPlane);
}

void texels_and_memory() {
  integers<unsigned char, uint4>("uchar4", cudaCreateChannelDesc<uchar4>());
  integers<signed char, int4>("char2", cudaCreateChannelDesc<char2>());
  integers<short, int4>("short", cudaCreateChannelDesc<short>());
  const cudaTextureDesc point = sampling(cudaAddressModeClamp, false, false);
  show("half", resource_of(filled_array<half>(cudaCreateChannelDescHalf(), {8, 6, 0})), point,
       kPlane);

  Buffer<float> memory(draw<float>(2048, 999, 4));
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear = {memory.data, cudaCreateChannelDesc<float>(), 4000};
  show("linear memory", resource, point, kFetch);
  resource.resType = cudaResourceTypePitch2D;
  resource.res.pitch2D = {memory.data, cudaCreateChannelDesc<float>(), 9, 7, 512};
  show("pitched memory", resource, point, kPlane);

  cudaTextureObject_t refused;
  resource.res.pitch2D.desc = cudaCreateChannelDesc<int>();
  const cudaTextureDesc linear = sampling(cudaAddressModeClamp, true, false);
  std::printf("filtering integers = %s\n",
              cudaGetErrorName(cudaCreateTextureObject(&refused, &resource, &linear, nullptr)));
  cudaGetLastError();
}

__global__ void paint(cudaSurfaceObject_t plane, cudaSurfaceObject_t layers) {
  const int x = threadIdx.x, y = blockIdx.x;
  surf2Dwrite(make_uchar4(x, y, x ^ y, 9), plane, (x - 2) * 4, y, cudaBoundaryModeZero);
  if (x < 8 && y < 6)
    surf2DLayeredwrite(x * 0.5F + y, layers, x * 4, y, 2);
}

__global__ void read_back(float* out, cudaSurfaceObject_t plane, cudaSurfaceObject_t layers) {
  const int x = threadIdx.x, y = blockIdx.x;
  out[thread_id() * 3] = surf2Dread<uchar4>(plane, (x - 3) * 4, y - 1, cudaBoundaryModeClamp).z;
  out[thread_id() * 3 + 1] = surf2Dread<unsigned short>(plane, x * 2, y, cudaBoundaryModeZero);
  out[thread_id() * 3 + 2] = surf2DLayeredread<float>(layers, x % 8 * 4, y % 6, x % 4);
}

void surfaces() {
  const cudaArray_t arrays[] = {filled_array<unsigned char>(cudaCreateChannelDesc<uchar4>(),
                                                            {12, 6, 0}, cudaArraySurfaceLoadStore),
                                filled_array<float>(cudaCreateChannelDesc<float>(), {8, 6, 4},
                                                    cudaArraySurfaceLoadStore | cudaArrayLayered)};
  cudaSurfaceObject_t made[2];
  for (int i = 0; i < 2; ++i) {
    const cudaResourceDesc resource = resource_of(arrays[i]);
    CHECK(cudaCreateSurfaceObject(&made[i], &resource));
  }
  Buffer<float> out(8 * 32 * 3);
  paint<<<8, 32>>>(made[0], made[1]);
  read_back<<<8, 32>>>(out, made[0], made[1]);
  exact("surfaces", out);
  std::vector<uint32_t> part(4 * 3);
  CHECK(cudaMemcpy2DFromArray(part.data(), 16, arrays[0], 8, 2, 16, 3, cudaMemcpyDeviceToHost));
  exact("part of an array", part);
}

int main() {
  geometries();
  texels_and_memory();
  surfaces();
}
