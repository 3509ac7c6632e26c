#include "sim/libraries/random.h"

#include <array>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "sim/libraries/refusal.h"

namespace warpsim::libraries {

class RandomThreads {
 public:
  virtual ~RandomThreads() = default;

  virtual void generate(const Distribution& distribution, uint64_t position, uint64_t count,
                        std::byte* numbers) = 0;
};

namespace {

constexpr unsigned kWordBits = 32;

uint32_t low_word(uint64_t value) { return static_cast<uint32_t>(value); }
uint32_t high_word(uint64_t value) { return static_cast<uint32_t>(value >> kWordBits); }

/// These two are above 0, and at most 1.
float uniform_float(uint32_t word) {
  return std::fma(static_cast<float>(word), 0x1p-32F, 0x1p-33F);
}

double uniform_double(uint32_t low, uint32_t high) {
  constexpr unsigned kFurtherBits = 53 - kWordBits;
  return std::fma(static_cast<double>(low ^ uint64_t{high} << kFurtherBits), 0x1p-53, 0x1p-54);
}

/// One number, or a pair by the transform of Box and Muller. `next` gives the words.
template <class Next>
std::array<double, 2> draw(const Distribution& distribution, const Next& next) {
  if (distribution.kind == Distribution::Kind::Bits) {
    return {static_cast<double>(next())};
  }
  const auto uniform = [&]() -> double {
    const uint32_t first = next();
    return distribution.type == Type::F64 ? uniform_double(first, next()) : uniform_float(first);
  };
  if (!distribution.has_pairs()) {
    return {uniform()};
  }
  const double radius = std::sqrt(-2 * std::log(uniform()));
  const double angle = 2 * std::numbers::pi * uniform();
  std::array pair = {radius * std::sin(angle), radius * std::cos(angle)};
  for (double& value : pair) {
    value = distribution.mean + distribution.deviation * value;
    value = distribution.kind == Distribution::Kind::LogNormal ? std::exp(value) : value;
  }
  return pair;
}

/// The part of XORWOW's state that changes by shifts and exclusive ors, and so linearly.
using ShiftWords = std::array<uint32_t, 5>;

void shift(ShiftWords& words) {
  const uint32_t oldest = words[0] ^ words[0] >> 2;
  const uint32_t newest = words[4] ^ words[4] << 4 ^ oldest ^ oldest << 1;
  words = {words[1], words[2], words[3], words[4], newest};
}

/// Some number of shifts at once, as a matrix of bits.
class Jump {
 public:
  /// A single shift.
  Jump() {
    for (size_t bit = 0; bit < images_.size(); ++bit) {
      images_[bit][bit / kWordBits] = 1U << bit % kWordBits;
      shift(images_[bit]);
    }
  }

  ShiftWords from(const ShiftWords& words) const {
    ShiftWords result{};
    for (size_t bit = 0; bit < images_.size(); ++bit) {
      const uint32_t mask = 0 - (words[bit / kWordBits] >> bit % kWordBits & 1);
      for (size_t word = 0; word < result.size(); ++word) {
        result[word] ^= images_[bit][word] & mask;
      }
    }
    return result;
  }

  Jump twice() const {
    Jump doubled = *this;
    for (ShiftWords& image : doubled.images_) {
      image = from(image);
    }
    return doubled;
  }

 private:
  std::array<ShiftWords, std::tuple_size_v<ShiftWords> * kWordBits> images_{};
};

/// Thread t starts at t * 2^67 in the sequence. They take turns at a number, or at a pair.
class XorwowThreads final : public RandomThreads {
 public:
  XorwowThreads(uint64_t seed, uint64_t offset) {
    // As curand_init in curand_kernel.h mixes a seed.
    const uint32_t low = 1099087573U * (low_word(seed) ^ 0xaad26b49U);
    const uint32_t high = 2591861531U * (high_word(seed) ^ 0xf7dcefddU);
    const uint64_t rounds = offset / kThreads;
    Thread thread{
        {123456789U + low, 362436069U ^ low, 521288629U + high, 88675123U ^ high, 5783321U + low},
        6615241U + high + low + low_word(rounds) * kCounterStep};
    Jump jump;
    for (unsigned bit = 0; bit < kSpacingBits; ++bit, jump = jump.twice()) {
      if (bit < 2 * kWordBits && (rounds >> bit & 1) != 0) {
        thread.words = jump.from(thread.words);
      }
    }
    for (size_t index = 0; index < kThreads; ++index, thread.words = jump.from(thread.words)) {
      threads_[index] = thread;
      if (index < offset % kThreads) {
        threads_[index].next();
      }
    }
  }

  void generate(const Distribution& distribution, uint64_t position, uint64_t count,
                std::byte* numbers) override {
    const uint64_t per_turn = distribution.has_pairs() ? 2 : 1;
    for (uint64_t turn = 0; turn < count / per_turn; ++turn) {
      Thread& thread = threads_[(position + turn) % kThreads];
      const std::array<double, 2> drawn = draw(distribution, [&] { return thread.next(); });
      for (uint64_t index = 0; index < per_turn; ++index) {
        store(distribution.type, numbers, drawn[index]);
        numbers += bytes_of(distribution.type);
      }
    }
  }

 private:
  static constexpr size_t kThreads = 4096;
  static constexpr unsigned kSpacingBits = 67;
  static constexpr uint32_t kCounterStep = 362437;

  struct Thread {
    ShiftWords words;
    uint32_t counter;

    uint32_t next() {
      shift(words);
      counter += kCounterStep;
      return words[4] + counter;
    }
  };

  std::array<Thread, kThreads> threads_{};
};

using Block = std::array<uint32_t, 4>;

/// Philox4x32-10, by Salmon and others.
Block philox(uint64_t key, uint64_t thread, uint64_t counter) {
  constexpr int kRounds = 10;
  Block block = {low_word(counter), high_word(counter), low_word(thread), high_word(thread)};
  std::array keys = {low_word(key), high_word(key)};
  for (int round = 0; round < kRounds; ++round) {
    const uint64_t first = uint64_t{0xD2511F53} * block[0];
    const uint64_t second = uint64_t{0xCD9E8D57} * block[2];
    block = {high_word(second) ^ block[1] ^ keys[0], low_word(second),
             high_word(first) ^ block[3] ^ keys[1], low_word(first)};
    keys = {keys[0] + 0x9E3779B9U, keys[1] + 0xBB67AE85U};
  }
  return block;
}

/// The threads take turns at four numbers. One moves on only when all four have been given out.
class PhiloxThreads final : public RandomThreads {
 public:
  static constexpr uint64_t kPerTurn = 4;

  PhiloxThreads(uint64_t seed, uint64_t offset) : seed_(seed), counters_(kThreads) {
    const uint64_t turns = offset / kPerTurn;
    for (uint64_t thread = 0; thread < kThreads; ++thread) {
      counters_[thread] = turns / kThreads + (thread < turns % kThreads ? 1 : 0);
    }
  }

  void generate(const Distribution& distribution, uint64_t position, uint64_t count,
                std::byte* numbers) override {
    while (count > 0) {
      const uint64_t thread = position / kPerTurn % kThreads;
      uint64_t counter = counters_[thread];
      const std::array<double, kPerTurn> drawn = draw_turn(distribution, thread, counter);
      do {
        store(distribution.type, numbers, drawn[position % kPerTurn]);
        numbers += bytes_of(distribution.type);
        ++position;
      } while (--count > 0 && position % kPerTurn != 0);
      counters_[thread] = position % kPerTurn == 0 ? counter : counters_[thread];
    }
  }

 private:
  static constexpr uint64_t kThreads = 65536;

  std::array<double, kPerTurn> draw_turn(const Distribution& distribution, uint64_t thread,
                                         uint64_t& counter) const {
    Block block{};
    size_t used = 0;
    const auto next = [&] {
      block = used % block.size() == 0 ? philox(seed_, thread, counter++) : block;
      return block[used++ % block.size()];
    };
    std::array<double, kPerTurn> all{};
    for (size_t index = 0; index < kPerTurn;) {
      const std::array<double, 2> drawn = draw(distribution, next);
      all[index++] = drawn[0];
      if (distribution.has_pairs()) {
        all[index++] = drawn[1];
      }
    }
    return all;
  }

  uint64_t seed_;
  std::vector<uint64_t> counters_;
};

}  // namespace

void Generator::set_seed(uint64_t seed) {
  if (std::exchange(seed_, seed) != seed) {
    restart();
  }
}

void Generator::set_offset(uint64_t offset) {
  offset_ = position_ = offset;
  threads_ = nullptr;
}

/// A GPU moves the offset on by one for each turn, also where that has given four numbers.
void Generator::restart() {
  const uint64_t per_turn = algorithm_ == Algorithm::Xorwow ? 1 : PhiloxThreads::kPerTurn;
  set_offset(offset_ + position_ / per_turn - offset_ / per_turn);
}

std::function<void(std::byte*)> Generator::take(Distribution distribution, uint64_t count) {
  const bool is_xorwow = algorithm_ == Algorithm::Xorwow;
  const bool takes_pairs = is_xorwow && distribution.has_pairs();
  require(!takes_pairs || count % 2 == 0, Reason::InvalidSize,
          "this generator makes normal numbers in pairs, so their count has to be even");
  if (!threads_) {
    if (is_xorwow) {
      threads_ = std::make_shared<XorwowThreads>(seed_, position_);
    } else {
      threads_ = std::make_shared<PhiloxThreads>(seed_, position_);
    }
  }
  const uint64_t position = position_;
  position_ += takes_pairs ? count / 2 : count;
  return [threads = threads_, distribution, position, count](std::byte* numbers) {
    threads->generate(distribution, position, count, numbers);
  };
}

}  // namespace warpsim::libraries
