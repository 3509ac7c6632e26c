// Why a launch takes the time that the model gives it: the limits that compete, and the verdict.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace warpsim {

enum class Bound : uint8_t { Compute, Memory, Latency, Launch };

enum class Limit : uint8_t {
  Issue,
  Fp32,
  Fp64,
  Integer,
  Special,
  Tensor,
  Wavefronts,
  Tags,
  L2,
  Dram,
  HostLink,
  Atomics,
  Migration,
  Latency,
  BlockRate,
  Start,
};

/// How a limit combines with others. Those of one path overlap fully, so the longest counts. Paths
/// overlap too, but queue up behind each other as both fill. What is serial is added.
enum class LimitPath : uint8_t { Schedulers, L1, Memory, Latency, Serial };

struct LimitInfo {
  Limit limit;
  /// In a profile.
  const char* name;
  /// Ends the sentence "The launch is limited by".
  std::string_view phrase;
  Bound bound;
  LimitPath path;
};

// clang-format off
inline constexpr auto kLimitInfos = std::to_array<LimitInfo>({
    {Limit::Issue,      "issue",      "issuing instructions",             Bound::Compute, LimitPath::Schedulers},
    {Limit::Fp32,       "fp32",       "single-precision arithmetic",      Bound::Compute, LimitPath::Schedulers},
    {Limit::Fp64,       "fp64",       "double-precision arithmetic",      Bound::Compute, LimitPath::Schedulers},
    {Limit::Integer,    "integer",    "integer arithmetic",               Bound::Compute, LimitPath::Schedulers},
    {Limit::Special,    "special",    "special functions",                Bound::Compute, LimitPath::Schedulers},
    {Limit::Tensor,     "tensor",     "the tensor cores",                 Bound::Compute, LimitPath::Schedulers},
    {Limit::Wavefronts, "wavefronts", "wavefronts in shared memory and L1", Bound::Memory, LimitPath::L1},
    {Limit::Tags,       "tags",       "look-ups of lines in L1",          Bound::Memory,  LimitPath::L1},
    {Limit::L2,         "l2",         "L2 bandwidth",                     Bound::Memory,  LimitPath::Memory},
    {Limit::Dram,       "dram",       "DRAM bandwidth",                   Bound::Memory,  LimitPath::Memory},
    {Limit::HostLink,   "host_link",  "the link to the host's memory",    Bound::Memory,  LimitPath::Memory},
    {Limit::Atomics,    "atomics",    "atomics that queue up",            Bound::Memory,  LimitPath::Memory},
    {Limit::Migration,  "migration",  "managed memory moving in",         Bound::Memory,  LimitPath::Serial},
    {Limit::Latency,    "latency",    "waiting that too few warps cannot hide", Bound::Latency, LimitPath::Latency},
    {Limit::BlockRate,  "block_rate", "the rate at which blocks start",   Bound::Launch,  LimitPath::Memory},
    {Limit::Start,      "start",      "the fixed cost of a launch",       Bound::Launch,  LimitPath::Serial},
});
// clang-format on

constexpr const LimitInfo& info_of(Limit limit) { return kLimitInfos[static_cast<size_t>(limit)]; }
/// "compute", "memory", "latency" or "launch".
std::string_view name_of(Bound bound);

/// Of one launch, or the sum over several.
struct TimeEstimate {
  /// How long the launch would take if only this limited it.
  std::array<double, kLimitInfos.size()> limit_ns{};
  /// The GPU's rate of that name.
  double knee_exponent = 1;

  double& operator[](Limit limit) { return limit_ns[static_cast<size_t>(limit)]; }
  double operator[](Limit limit) const { return limit_ns[static_cast<size_t>(limit)]; }

  /// All limits together. Lower one in a copy, and this tells what that would save.
  double duration_ns() const;
  Limit verdict() const;
  /// The longest limit of another bound than the verdict's.
  Limit runner_up() const;

  TimeEstimate& operator+=(const TimeEstimate& other);
  bool operator==(const TimeEstimate&) const = default;
};

/// When something ran, on a clock that each process starts for itself.
struct TimeSpan {
  uint64_t start_ns = 0;
  uint64_t duration_ns = 0;

  uint64_t end_ns() const { return start_ns + duration_ns; }
  bool operator==(const TimeSpan&) const = default;
};

}  // namespace warpsim
