// For each kernel: its inputs, its launch, and the host's check of its results.

#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "buffer.cuh"
#include "constants.cuh"

namespace bench::workloads {

/// Times the launch that it is given, and returns how often it ran it.
using Timer = std::function<int(const std::function<void()>& launch)>;

inline unsigned scramble(unsigned x) {
  x *= 2654435761u;
  x ^= x >> 15;
  x *= 2246822519u;
  return x ^ (x >> 13);
}

/// Sums of these are exact in any order.
inline auto small_integers(unsigned seed) {
  return [seed](size_t i) { return static_cast<float>(scramble(i * 3 + seed) % 8); };
}

/// Above 0, and up to 1.
inline auto uniform_samples(unsigned seed) {
  return [seed](size_t i) { return std::ldexp((scramble(i * 3 + seed) >> 8) + 1.0f, -24); };
}

inline Shape line(size_t threads) { return {{threads, 1}, {std::min<size_t>(threads, kBlock), 1}}; }

inline Shape square(size_t side) { return {{side, side}, {kTile, kTile}}; }

template <typename Predicate>
bool all_below(int count, Predicate holds) {
  for (int i = 0; i < count; ++i) {
    if (!holds(i)) {
      return false;
    }
  }
  return true;
}

inline bool saxpy(int n, const Timer& time) {
  constexpr float kFactor = 2;
  const auto first_y = small_integers(2);
  const Buffer<float> x(n, small_integers(1));
  Buffer<float> y(n, first_y);
  const int launches =
      time(device::prepare(KERNEL_NAMED(saxpy), line(n), n, kFactor, x.on_device, y.on_device));
  y.download();
  return all_below(n, [&](int i) { return y[i] == first_y(i) + launches * kFactor * x[i]; });
}

inline std::vector<double> times(const Buffer<float>& matrix, const std::vector<double>& vector) {
  std::vector<double> product(vector.size());
  for (size_t row = 0; row < vector.size(); ++row) {
    product[row] =
        std::inner_product(vector.begin(), vector.end(), &matrix.host[row * vector.size()], 0.0);
  }
  return product;
}

inline bool sgemm(int n, const Timer& time) {
  const Buffer<float> a(n * n, small_integers(1));
  const Buffer<float> b(n * n, small_integers(2));
  Buffer<float> c(n * n);
  time(device::prepare(KERNEL_NAMED(sgemm), square(n), n, a.on_device, b.on_device, c.on_device));
  c.download();
  // Multiplying both sides by a vector tests every element, in quadratic time.
  std::vector<double> probe(n);
  std::iota(probe.begin(), probe.end(), 1.0);
  return times(c, probe) == times(a, times(b, probe));
}

inline bool reduce(int n, const Timer& time) {
  const Buffer<float> in(n, small_integers(1));
  Buffer<float> out(n / kBlock);
  time(device::prepare(KERNEL_NAMED(reduce), line(n), n, in.on_device, out.on_device));
  out.download();
  return all_below(n / kBlock, [&](int block) {
    const auto first = in.host.begin() + block * kBlock;
    return out[block] == std::accumulate(first, first + kBlock, 0.0f);
  });
}

inline unsigned escape_time(float cx, float cy) {
  float x = 0;
  float y = 0;
  unsigned iterations = 0;
  while (iterations < kMaxIterations && x * x + y * y <= 4.0f) {
    const float next_x = x * x - y * y + cx;
    y = 2.0f * x * y + cy;
    x = next_x;
    ++iterations;
  }
  return iterations;
}

inline bool mandel(int n, const Timer& time) {
  constexpr int kCheckEvery = 7;
  const float spacing = 3.0f / n;
  Buffer<unsigned> out(n * n);
  time(device::prepare(KERNEL_NAMED(mandel), square(n), n, spacing, out.on_device));
  out.download();
  int differing = 0;
  for (int i = 0; i < n * n; i += kCheckEvery) {
    differing += out[i] != escape_time(-2.0f + i % n * spacing, -1.5f + i / n * spacing);
  }
  // Fused multiply-adds move a few pixels on the set's edge.
  return differing <= n * n / kCheckEvery / 100;
}

inline bool hist(int n, const Timer& time) {
  const Buffer<unsigned> in(n, scramble);
  Buffer<unsigned> bins(kBins);
  const int launches =
      time(device::prepare(KERNEL_NAMED(hist), line(n), n, in.on_device, bins.on_device));
  bins.download();
  std::vector<unsigned> expected(kBins);
  for (const unsigned value : in.host) {
    expected[value % kBins] += launches;
  }
  return bins.host == expected;
}

inline bool stencil(int n, const Timer& time) {
  const Buffer<float> in(n * n, small_integers(1));
  Buffer<float> out(n * n);
  time(device::prepare(KERNEL_NAMED(stencil), square(n), n, in.on_device, out.on_device));
  out.download();
  const auto on_border = [n](int place) { return place == 0 || place == n - 1; };
  return all_below(n * n, [&](int i) {
    if (on_border(i % n) || on_border(i / n)) {
      return out[i] == in[i];
    }
    return out[i] == in[i] / 2 + (in[i - 1] + in[i + 1] + in[i - n] + in[i + n]) / 8;
  });
}

inline bool spmv(int n, const Timer& time) {
  constexpr int kLongestRow = 24;
  constexpr int kBandColumns = 4096;
  std::vector<int> starts = {0};
  std::vector<int> places;
  for (int row = 0; row < n; ++row) {
    for (int left = 1 + scramble(row) % kLongestRow; left > 0; --left) {
      places.push_back((row + scramble(places.size()) % kBandColumns) % n);
    }
    starts.push_back(places.size());
  }
  const Buffer<int> row_starts(std::move(starts));
  const Buffer<int> columns(std::move(places));
  const Buffer<float> values(columns.host.size(), small_integers(1));
  const Buffer<float> x(n, small_integers(2));
  Buffer<float> y(n);
  time(device::prepare(KERNEL_NAMED(spmv), line(n), n, row_starts.on_device, columns.on_device,
                       values.on_device, x.on_device, y.on_device));
  y.download();
  return all_below(n, [&](int row) {
    float sum = 0;
    for (int entry = row_starts[row]; entry < row_starts[row + 1]; ++entry) {
      sum += values[entry] * x[columns[entry]];
    }
    return y[row] == sum;
  });
}

inline bool bitonic(int n, const Timer& time) {
  Buffer<unsigned> in(n, scramble);
  Buffer<unsigned> out(n);
  time(device::prepare(KERNEL_NAMED(bitonic), line(n), in.on_device, out.on_device));
  out.download();
  for (auto first = in.host.begin(); first != in.host.end(); first += kBlock) {
    std::sort(first, first + kBlock);
  }
  return out.host == in.host;
}

inline bool tree(int n, const Timer& time) {
  // Node i has the key scramble(i + 1), which no other number gives. Half of the queries miss.
  constexpr int kNodes = 1 << 14;
  const auto key_of = [](size_t node) { return scramble(node + 1); };
  const auto node_sought = [](size_t i) { return static_cast<int>(scramble(i) % (2 * kNodes)); };
  const Buffer<unsigned> keys(kNodes, key_of);
  std::vector<int> lower(kNodes, kNoNode);
  std::vector<int> higher(kNodes, kNoNode);
  int root = 0;
  for (int node = 1; node < kNodes; ++node) {
    int* link = &root;
    while (*link != kNoNode) {
      link = keys[node] < keys[*link] ? &lower[*link] : &higher[*link];
    }
    *link = node;
  }
  const Buffer<int> left(std::move(lower));
  const Buffer<int> right(std::move(higher));
  const Buffer<unsigned> queries(n, [&](size_t i) { return key_of(node_sought(i)); });
  Buffer<int> found(n);
  time(device::prepare(KERNEL_NAMED(tree), line(n), n, keys.on_device, left.on_device,
                       right.on_device, queries.on_device, found.on_device));
  found.download();
  return all_below(
      n, [&](int i) { return found[i] == (node_sought(i) < kNodes ? node_sought(i) : kNoNode); });
}

inline bool lognormal(int n, const Timer& time) {
  constexpr double kTolerance = 1e-4;
  const Buffer<float> u(n, uniform_samples(1));
  const Buffer<float> v(n, uniform_samples(2));
  Buffer<float> out(2 * n);
  time(device::prepare(KERNEL_NAMED(lognormal), line(n), n, u.on_device, v.on_device,
                       out.on_device));
  out.download();
  return all_below(n, [&](int i) {
    const double radius = std::sqrt(-2 * std::log(double{u[i]}));
    const double angle = 2 * M_PI * v[i];
    return std::abs(out[i] / std::exp(radius * std::cos(angle)) - 1) < kTolerance &&
           std::abs(out[n + i] / std::exp(radius * std::sin(angle)) - 1) < kTolerance;
  });
}

inline bool increment(int n, const Timer& time) {
  Buffer<unsigned> counts(n);
  const unsigned launches =
      time(device::prepare(KERNEL_NAMED(increment), line(n), counts.on_device));
  counts.download();
  return all_below(n, [&](int i) { return counts[i] == launches; });
}

}  // namespace bench::workloads
