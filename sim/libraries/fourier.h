// cuFFT's transforms, on KISS FFT. They are computed in double precision, and rounded once.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/libraries/operand.h"

namespace warpsim::libraries {

/// Where the elements of the input or the output lie, in elements of its type.
struct FourierLayout {
  /// The sizes of the array that holds one transform. The first does not matter.
  std::vector<int64_t> embedding;
  int64_t stride = 1;
  /// From one transform of the batch to the next.
  int64_t distance = 0;
};

struct FourierPlan {
  /// At least one, and the outermost first.
  std::vector<int64_t> sizes;
  /// One may be real. The other then has only the first half of the last dimension, and one more.
  Type input = Type::C32;
  Type output = Type::C32;
  int64_t batch = 1;
  /// Without one there are no gaps, but for the padding of real rows that are transformed in place.
  std::optional<FourierLayout> input_layout;
  std::optional<FourierLayout> output_layout;

  /// Refuses what a GPU makes no plan for.
  void check() const;
};

/// Neither direction divides by the size. `inverse` only counts where both types are complex.
LibraryCall call_of(std::string name, const FourierPlan& plan, uint64_t input, uint64_t output,
                    bool inverse);

}  // namespace warpsim::libraries
