// The operands that each form is tried on, and how its results are written down. The recorder and
// the test share them, so a change here needs a new recording.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sim/numeric/format.h"
#include "sim/numeric/lane_function.h"
#include "tests/sim/numeric/forms.h"

namespace warpsim::numeric::test {

inline constexpr size_t kSampleCount = 4096;
/// Of an approximate form, the results of the samples at multiples of this are recorded.
inline constexpr size_t kApproximateStride = 17;
/// Lop3 takes its last source as a literal.
inline constexpr uint64_t kTruthTable = 0xca;

/// The format of a floating-point type, or of each half of a pair.
std::optional<Format> format_of(isa::Type type);

/// Every pair of edge values for the first two sources, then seeded random values.
std::vector<LaneSources> samples_of(const Form& form);

/// Covers the bits of each result's type.
uint32_t hash_of(const Form& form, const std::vector<LaneResults>& results);

}  // namespace warpsim::numeric::test
