// What the checker remembers of a piece of memory: which bytes are set, and for each word its last
// plain write and two other accesses. Each plane costs memory only where it is used.
#pragma once

#include <cstddef>
#include <cstdint>

#include "sim/check/stamp.h"

namespace warpsim::check {

inline constexpr uint64_t kWordBytes = 4;

/// The bytes that an access has in the word where it starts.
constexpr uint32_t byte_mask(uint64_t offset, uint64_t bytes) {
  return (((1U << (bytes < kWordBytes ? bytes : kWordBytes)) - 1) << (offset % kWordBytes)) & 0xf;
}

struct Write {
  Stamp stamp;
  uint32_t value;
};

class Shadow {
 public:
  /// Throws std::bad_alloc.
  explicit Shadow(uint64_t bytes);
  Shadow(const Shadow&) = delete;
  ~Shadow();

  uint64_t bytes() const { return bytes_; }

  Write& write(uint64_t word) { return writes_[word]; }
  /// Reads and atomics. Two of different threads are enough for any write to meet another thread's.
  Stamp& older(uint64_t word) { return older_[word]; }
  Stamp& newer(uint64_t word) { return newer_[word]; }

  void mark(uint64_t offset, uint64_t count, bool set);
  bool all_set(uint64_t offset, uint64_t count) const;
  bool any_set(uint64_t offset, uint64_t count) const;
  void copy_marks(uint64_t offset, const Shadow& from, uint64_t from_offset, uint64_t count);

 private:
  uint64_t bytes_;
  size_t mapping_bytes_;
  Write* writes_;
  Stamp* older_;
  Stamp* newer_;
  /// A bit for each byte.
  uint64_t* marks_;
};

}  // namespace warpsim::check
