#include "sim/lower/lower.h"

#include <utility>

#include "sim/lower/layout.h"
#include "sim/lower/link.h"
#include "sim/lower/loop_kinds.h"
#include "sim/lower/origins.h"
#include "sim/lower/polling.h"
#include "sim/lower/reach.h"
#include "sim/lower/shared_arrays.h"
#include "sim/lower/translate.h"
#include "sim/lower/uniformity.h"
#include "sim/lower/verify.h"

namespace warpsim::lower {

isa::Program lower_kernel(const ptx::Module& module, std::string_view kernel,
                          const ptx::VariableAddresses& addresses,
                          const std::vector<std::string>& library_folders,
                          const FloatLinesSource& float_lines) {
  const ptx::Function* head = module.find_kernel(kernel);
  if (head == nullptr) {
    throw Error(DiagnosticKind::BadInput,
                module.name() + " defines no kernel named " + std::string(kernel) + ".",
                "Use the name that follows .entry in the PTX.");
  }
  const Reach reach = find_reach(module, *head);
  SharedArrays shared = place_shared_arrays(module, reach);
  Literals literals;
  const ModuleScope scope{module, addresses, shared, literals};
  Decoder decoder(scope.module.target());
  OriginFinder origins(module, library_folders);

  isa::Program program;
  std::vector<Routine> routines;
  for (const Reach::Function& function : reach.functions) {
    Routine& routine = routines.emplace_back(translate(function, reach, scope, decoder));
    if (!routine.function.external) {
      routine.origins = origins.origins_of(*function.head, function.body);
      lay_out(routine);
      program.fused_by_rule |= fuse_products(routine, float_lines);
    }
  }

  link(routines, reach.indirect_callees, program);
  program.parameter_bytes = head->parameter_bytes;
  program.literals = literals.release();
  program.shared = std::move(shared.layout);
  for (const ptx::Variable& variable : module.variables()) {
    const auto address = addresses.find(std::string(variable.name));
    if (variable.space == ptx::StateSpace::Constant && address != addresses.end()) {
      program.constant_space.variables.push_back(
          {variable.offset, address->second, variable.bytes});
    }
  }
  program.files = origins.files();
  verify(program);
  program.flow = isa::build_flow_graph(program);
  classify_loops(program);
  mark_polling(program);
  classify_values(program);
  return program;
}

}  // namespace warpsim::lower
