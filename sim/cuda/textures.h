// Texture and surface objects.
#pragma once

#include <algorithm>
#include <any>
#include <bit>

#include "sim/cuda/arrays.h"
#include "sim/cuda/mistakes.h"

namespace warpsim::cuda {

/// The texels of a texture: an array's, or those of plain memory.
struct TextureSource {
  ArrayHandle array = ArrayHandle::None;
  /// Only without an array. Its width and height are not yet checked, and so are kept apart.
  memory::Image image;
  ArraySize size;
  bool is_seamless = false;

  static TextureSource in_array(ArrayHandle array) {
    require(array != ArrayHandle::None, Status::InvalidHandle);
    return {array};
  }
  static TextureSource in_buffer(uint64_t address, memory::TexelFormat format, uint64_t bytes) {
    return {.image = {.address = address, .format = format, .row_pitch = bytes, .is_buffer = true},
            .size = {bytes / format.bytes()}};
  }
  static TextureSource in_rows(uint64_t address, memory::TexelFormat format, ArraySize size,
                               uint64_t pitch) {
    return {.image = {.address = address, .format = format, .row_pitch = pitch}, .size = size};
  }
};

/// With what both APIs describe alike.
template <class Mode>
memory::Sampler sampler_of(int filter, const Mode (&modes)[3], const float (&border)[4]) {
  memory::Sampler sampler{.interpolates = checked(filter, 1) == 1};
  std::ranges::transform(modes, sampler.modes.begin(),
                         [](int mode) { return checked(mode, memory::AddressMode::Border); });
  std::ranges::transform(border, sampler.border.begin(),
                         [](float value) { return std::bit_cast<uint32_t>(value); });
  return sampler;
}

class Textures {
 public:
  Textures(Devices& devices, Captures& captures, Arrays& arrays)
      : devices_(devices), captures_(captures), arrays_(arrays) {}

  /// Without a sampler it makes a surface. `description` is only kept, to be read back.
  uint64_t create(const TextureSource& source, std::optional<memory::Sampler> sampler,
                  std::any description);
  void destroy(uint64_t handle);
  template <class Description>
  Description description_of(uint64_t handle) const {
    const std::any kept = descriptions_.at(handle, Status::InvalidValue);
    if (kept.type() != typeid(Description)) {
      refuse_unsupported("reading a texture's description through the API that did not make it");
    }
    return std::any_cast<Description>(kept);
  }

 private:
  memory::Image image_in_memory(const TextureSource& source) const;

  Devices& devices_;
  Captures& captures_;
  Arrays& arrays_;
  Handles<uint64_t, std::any> descriptions_;
};

}  // namespace warpsim::cuda
