// Textures and surfaces: how their texels lie in memory, how they are sampled, and the table in
// which kernels find them by their handles.
#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <optional>
#include <unordered_map>

namespace warpsim::memory {

struct TexelFormat {
  enum class Kind : uint8_t { Signed, Unsigned, Float };

  Kind kind = Kind::Float;
  uint8_t channels = 1;
  uint8_t channel_bytes = 4;

  uint32_t bytes() const { return channels * channel_bytes; }
};

/// Rows of texels. Layers and the faces of a cube are slices, as the planes of a volume are.
struct Image {
  uint64_t address = 0;
  TexelFormat format;
  uint32_t width = 1;
  uint32_t height = 1;
  uint32_t slices = 1;
  uint64_t row_pitch = 0;
  /// Plain memory that is fetched by index, and gives 0 outside.
  bool is_buffer = false;

  uint64_t slice_pitch() const { return row_pitch * height; }
  uint64_t bytes() const {
    return slice_pitch() * slices - row_pitch + uint64_t{width} * format.bytes();
  }
};

enum class AddressMode : uint8_t { Wrap, Clamp, Mirror, Border };

struct Sampler {
  std::array<AddressMode, 3> modes{};
  bool interpolates = false;
  /// Coordinates run from 0 to 1.
  bool normalized = false;
  /// Integers are read as fractions of their largest value.
  bool reads_fractions = false;
  std::array<uint32_t, 4> border{};
};

/// A surface is one without a sampler.
struct Texture {
  Image image;
  std::optional<Sampler> sampler;
};

/// A handle is never 0, and never used twice. Safe from many threads.
class TextureTable {
 public:
  uint64_t add(const Texture& texture) {
    const std::lock_guard lock(mutex_);
    textures_.emplace(++last_handle_, texture);
    return last_handle_;
  }

  void remove(uint64_t handle) {
    const std::lock_guard lock(mutex_);
    textures_.erase(handle);
  }

  std::optional<Texture> find(uint64_t handle) const {
    const std::lock_guard lock(mutex_);
    const auto found = textures_.find(handle);
    return found == textures_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  mutable std::mutex mutex_;
  std::unordered_map<uint64_t, Texture> textures_;
  uint64_t last_handle_ = 0;
};

}  // namespace warpsim::memory
