// The generators of cuRAND's host interface, with the GPU's own sequences. A GPU deals a sequence
// to a fixed number of threads, each with a state of its own, and so does this.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include "sim/libraries/operand.h"

namespace warpsim::libraries {

enum class Algorithm : uint8_t { Xorwow, Philox };

struct Distribution {
  enum class Kind : uint8_t { Bits, Uniform, Normal, LogNormal };

  Kind kind = Kind::Bits;
  /// U32, F32 or F64.
  Type type = Type::U32;
  double mean = 0;
  double deviation = 1;

  /// Such numbers are made two at a time.
  bool has_pairs() const { return kind == Kind::Normal || kind == Kind::LogNormal; }
};

class RandomThreads;

class Generator {
 public:
  explicit Generator(Algorithm algorithm) : algorithm_(algorithm) {}

  /// Each of these sets the threads up anew, unless the seed stays the same. Only an offset goes
  /// back: a new seed's sequence starts at one that has moved on with the numbers so far.
  void set_seed(uint64_t seed);
  void set_offset(uint64_t offset);
  void restart();

  /// Moves on by `count` numbers, and gives what writes them. Those have to be called in order.
  /// Refuses a count that would split one of XORWOW's pairs.
  std::function<void(std::byte*)> take(Distribution distribution, uint64_t count);

 private:
  Algorithm algorithm_;
  uint64_t seed_ = 0;
  uint64_t offset_ = 0;
  /// The offset, and the numbers or pairs since. It tells whose turn it is.
  uint64_t position_ = 0;
  /// Null until the first numbers are taken.
  std::shared_ptr<RandomThreads> threads_;
};

}  // namespace warpsim::libraries
