// An array with a copy on the device: CUDA's under nvcc, and else PoCL's.

#pragma once

#include <vector>

#ifdef __CUDACC__
#include "cuda_device.cuh"
#else
#include "opencl_device.cuh"
#endif

namespace bench {

/// The memory of all buffers, on both sides. It is the program's own share of the peak.
inline size_t buffer_bytes = 0;

/// A hash of all that was downloaded, by which two runs can be compared bit for bit.
inline uint64_t download_digest = 0;

template <typename T>
struct Buffer {
  explicit Buffer(std::vector<T> values)
      : host(std::move(values)), on_device(device::upload(host.data(), bytes())) {
    buffer_bytes += 2 * bytes();
  }

  /// Element i is `element(i)`.
  template <typename Element>
  Buffer(size_t count, Element element) : Buffer(tabulate(count, element)) {}

  explicit Buffer(size_t count) : Buffer(std::vector<T>(count)) {}

  size_t bytes() const { return host.size() * sizeof(T); }

  T operator[](size_t i) const { return host[i]; }

  void download() {
    static_assert(sizeof(T) == sizeof(uint32_t));
    constexpr uint64_t kOddFactor = 0x9e3779b97f4a7c15;
    device::download(host.data(), on_device, bytes());
    for (const T& value : host) {
      uint32_t bits = 0;
      __builtin_memcpy(&bits, &value, sizeof bits);
      download_digest = (download_digest ^ (download_digest >> 32) ^ bits) * kOddFactor;
    }
  }

  std::vector<T> host;
  device::Pointer<T> on_device;

 private:
  template <typename Element>
  static std::vector<T> tabulate(size_t count, Element element) {
    std::vector<T> values(count);
    for (size_t i = 0; i < count; ++i) {
      values[i] = element(i);
    }
    return values;
  }
};

}  // namespace bench
