#include "sim/numeric/lane_function.h"

#include "sim/numeric/family.h"

namespace warpsim::numeric {

LaneFunction lane_function(const Instruction& instruction) {
  if (instruction.has(Flag::Approx)) {
    return approximate_function(instruction);
  }
  for (const auto family : {integer_function, float_function, double_function, bit_function,
                            convert_function, compare_function, video_function}) {
    if (const LaneFunction function = family(instruction)) {
      return function;
    }
  }
  return nullptr;
}

}  // namespace warpsim::numeric
