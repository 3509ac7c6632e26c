// The families of instructions that neither branch nor wait. Each picks the handler for an
// instruction once, when the program is bound, and gives null for one that is not its own.
#pragma once

#include "sim/exec/code.h"

namespace warpsim::exec {

/// The common arithmetic and moves, on the host's widest vectors.
Handler vector_arithmetic_handler(const isa::Instruction& instruction);

/// Loads, stores and atomics. May put what the access needs most into the step.
Handler access_handler(const Code& code, Step& step);
/// The same, but it remembers nothing of earlier requests.
Handler reference_access_handler(const isa::Instruction& instruction);

/// Predicates, packing, address spaces, fences and hints.
Handler move_handler(const isa::Instruction& instruction);
/// The rarer special registers, and nanosleep.
Handler special_register_handler(const isa::Instruction& instruction);
/// alloca, stacksave and stackrestore.
Handler stack_handler(const isa::Instruction& instruction);
/// cp.async, mbarriers, and groups of copies.
Handler transfer_handler(const isa::Instruction& instruction);
/// Bulk copies of plain bytes, and st.async.
Handler bulk_copy_handler(const isa::Instruction& instruction);
/// Whatever takes a tensor map.
Handler tensor_copy_handler(const isa::Instruction& instruction);
/// Tensor cores. Leaves the step's plan in `code`.
Handler matrix_handler(Code& code, const Step& step);
Handler warpgroup_product_handler(Code& code, const Step& step);
/// Textures and surfaces.
Handler texture_handler(const isa::Instruction& instruction);

/// Any arithmetic, through its numeric::LaneFunction.
void compute_by_lane(Context& context, const Step& step, LaneMask lanes);

}  // namespace warpsim::exec
