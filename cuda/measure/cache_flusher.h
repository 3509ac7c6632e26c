// Empties the L2 cache of the program's data, by reading other data. Writing would leave dirty
// lines, for which the next kernel would pay. Each launch starts with empty L1 caches anyway.
#pragma once

#include <cuda.h>

#include <cstddef>

namespace warpsim::cuda {

/// Belongs to the current context, and takes some of its memory while it lives.
class CacheFlusher {
 public:
  explicit CacheFlusher(CUdevice device);
  CacheFlusher(const CacheFlusher&) = delete;
  CacheFlusher& operator=(const CacheFlusher&) = delete;
  ~CacheFlusher();

  /// Returns when it is done.
  void flush() const;

 private:
  size_t bytes_;
  CUmodule module_ = nullptr;
  CUdeviceptr buffer_ = 0;
};

}  // namespace warpsim::cuda
