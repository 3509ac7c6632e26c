// The one loop that applies a lane's arithmetic to a warp.

#include "sim/exec/context.h"
#include "sim/exec/ops/handlers.h"

namespace warpsim::exec {
namespace {

template <class T>
void spread(const T* values, size_t index, Lanes<numeric::LaneSources>& sources) {
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    sources[lane][index] = values[lane];
  }
}

}  // namespace

void compute_by_lane(Context& context, const Step& step, LaneMask lanes) {
  const isa::Instruction& instruction = *step.instruction;
  const Registers& registers = context.registers;
  Lanes<numeric::LaneSources> sources{};
  for (size_t index = 0; index < instruction.sources.size(); ++index) {
    const isa::Operand source = instruction.sources[index];
    if (source.storage == isa::Storage::Word) {
      spread(registers.read<uint32_t>(source), index, sources);
    } else if (source.storage == isa::Storage::DoubleWord) {
      spread(registers.read<uint64_t>(source), index, sources);
    } else {
      for (const unsigned lane : registers.predicate(source)) {
        sources[lane][index] = 1;
      }
    }
  }
  const numeric::LaneFunction function = context.code.extras[step.pc].lane_function;
  Lanes<uint64_t> seconds;
  registers.set_lanes(step.result, lanes, [&](unsigned lane) {
    const numeric::LaneResults results = function(instruction, sources[lane]);
    seconds[lane] = results.second;
    return results.first;
  });
  if (instruction.results.size() > 1) {
    registers.set_lanes(instruction.results[1], lanes,
                        [&](unsigned lane) { return seconds[lane]; });
  }
}

}  // namespace warpsim::exec
