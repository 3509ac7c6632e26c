#include "sim/exec/executable.h"

#include <hwy/targets.h>

#include <algorithm>
#include <utility>

#include "sim/exec/code.h"
#include "sim/exec/context.h"
#include "sim/exec/faults.h"
#include "sim/exec/ops/handlers.h"
#include "sim/exec/ops/slow_paths.h"

namespace warpsim::exec {
namespace {

using isa::Instruction;
using isa::Opcode;
using isa::Pc;

void unsupported(Context& context, const Step& step, LaneMask lanes) {
  const isa::Program& program = context.code.program;
  const std::string what = step.instruction->opcode == Opcode::Unsupported
                               ? program.unsupported[step.instruction->target]
                               : "the instruction " + program.origin_at(step.pc).ptx;
  throw unsupported_fault(context, step.pc, lanes.first(), what);
}

void guarded(Context& context, const Step& step, LaneMask lanes) {
  const StepExtra& extra = context.code.extras[step.pc];
  const LaneMask on = context.apply_guard(step.pc, extra.guard, lanes);
  if (on.any()) {
    extra.unguarded(context, step, on);
  }
}

/// One for each space in which the instruction makes requests of its own.
uint32_t sites_of(const Instruction& instruction) {
  if (instruction.opcode == Opcode::AsyncCopy) {
    return 2;
  }
  return instruction.unit() == isa::Unit::Memory || instruction.unit() == isa::Unit::Matrix ? 1 : 0;
}

/// Asks each family in turn, the fastest first.
Handler handler_for(Code& code, Step& step, Engine engine) {
  // A select's vector handler also counts it.
  const bool goes_by_lane = engine == Engine::Reference &&
                            code.extras[step.pc].lane_function != nullptr &&
                            step.instruction->opcode != Opcode::Selp;
  if (goes_by_lane) {
    return compute_by_lane;
  }
  if (const Handler handler = vector_arithmetic_handler(*step.instruction)) {
    return handler;
  }
  if (step.instruction->unit() == isa::Unit::Memory) {
    return engine == Engine::Reference ? reference_access_handler(*step.instruction)
                                       : access_handler(code, step);
  }
  if (const Handler handler = matrix_handler(code, step)) {
    return handler;
  }
  for (const auto family : {move_handler, special_register_handler, stack_handler, transfer_handler,
                            bulk_copy_handler, tensor_copy_handler, texture_handler}) {
    if (const Handler handler = family(*step.instruction)) {
      return handler;
    }
  }
  return code.extras[step.pc].lane_function != nullptr ? compute_by_lane : unsupported;
}

/// A call may be of a function outside the program, which is given pointers.
bool may_use_shared_memory(const Instruction& instruction) {
  const isa::Unit unit = instruction.unit();
  return unit == isa::Unit::Transfer || unit == isa::Unit::Matrix ||
         instruction.opcode == Opcode::Call ||
         (unit == isa::Unit::Memory &&
          (instruction.space == isa::Space::Shared || instruction.space == isa::Space::Generic));
}

void bind_step(Code& code, Pc pc, Engine engine) {
  const Instruction& instruction = code.program.code[pc];
  code.reads_clock |= instruction.reads_time() || instruction.opcode == Opcode::Sleep;
  code.extras[pc].registers = events::filter_of(instruction);
  code.has_cluster_barrier |= instruction.opcode == Opcode::ClusterArrive;
  code.has_swaps |= instruction.combine == isa::Combine::Cas;
  code.may_use_shared_memory |= may_use_shared_memory(instruction);
  code.may_use_stack |= instruction.opcode == Opcode::Call ||
                        instruction.opcode == Opcode::StackAllocate ||
                        instruction.opcode == Opcode::StackRestore;
  if (instruction.guard.present()) {
    code.extras[pc].guard = code.layout.locate(instruction.guard);
  }
  if (instruction.ends_basic_block()) {
    return;
  }
  Step step;
  step.pc = pc;
  step.instruction = &instruction;
  step.displacement = instruction.displacement;
  if (!instruction.results.empty()) {
    step.result = code.layout.locate(instruction.results.front());
  }
  for (size_t index = 0; index < std::min(instruction.sources.size(), step.sources.size());
       ++index) {
    step.sources[index] = code.layout.locate(instruction.sources[index]);
  }
  step.site = code.site_count;
  code.site_count += sites_of(instruction);
  code.extras[pc].lane_function = numeric::lane_function(instruction);
  step.handler = handler_for(code, step, engine);
  if (events::has_slow_path(instruction)) {
    code.extras[pc].unchecked = std::exchange(step.handler, note_slow_path);
  }
  if (instruction.guard.present()) {
    code.extras[pc].unguarded = std::exchange(step.handler, guarded);
  }
  // What is not built must fail only where it is reached.
  const bool runs_once = is_hoisted(code.hoisted, instruction) && step.handler != unsupported;
  (runs_once ? code.hoisted_steps : code.steps).push_back(step);
}

BoundBlock::Last kind_of_last(const Code& code, Pc pc) {
  const Instruction& last = code.program.code[pc];
  if (last.opcode == Opcode::Branch) {
    return BoundBlock::Last::Branch;
  }
  if (last.opcode == Opcode::Exit ||
      (last.opcode == Opcode::Return && pc < code.program.kernel().end)) {
    return BoundBlock::Last::Exit;
  }
  const bool is_plain_barrier = last.opcode == Opcode::Barrier && last.sources.size() == 1 &&
                                !last.sources[0].is_register() &&
                                code.program.literal(last.sources[0]) == 0;
  return is_plain_barrier ? BoundBlock::Last::Barrier : BoundBlock::Last::Other;
}

void mark_unread_atomics(Code& code) {
  const isa::Program& program = code.program;
  std::vector<bool> is_read(program.registers.size());
  for (const Instruction& instruction : program.code) {
    instruction.for_each_read([&](isa::Register index) { is_read[index] = true; });
  }
  for (Pc pc = 0; pc < program.code.size(); ++pc) {
    code.extras[pc].only_writes =
        program.code[pc].opcode == Opcode::Atomic &&
        std::ranges::none_of(program.code[pc].results,
                             [&](isa::Operand result) { return is_read[result.index]; });
  }
}

/// Whether a warp's PollWatch is told of it.
bool is_watched_read(const Instruction& instruction) {
  return instruction.is_strong_read() || instruction.unit() == isa::Unit::Transfer;
}

void bind_blocks(Code& code) {
  const isa::FlowGraph& flow = code.program.flow;
  auto step = code.steps.begin();
  for (const isa::BasicBlock& block : flow.blocks) {
    const Pc last = block.end - 1;
    BoundBlock& bound = code.blocks[block.first];
    bound.end = block.end;
    const auto steps_end = std::ranges::upper_bound(step, code.steps.end(), last, {}, &Step::pc);
    bound.steps = {std::exchange(step, steps_end), steps_end};
    if (code.program.code[last].ends_basic_block()) {
      bound.last = kind_of_last(code, last);
      bound.guard = code.extras[last].guard;
      bound.target = code.program.code[last].target;
    }
  }
  for (const isa::Loop& loop : flow.loops) {
    code.blocks[flow.block_at(loop.end - 1).first].loop = loop.kind;
    code.may_poll |= loop.kind == isa::LoopKind::MayWait || loop.kind == isa::LoopKind::Waiting;
    code.may_yield |= loop.kind == isa::LoopKind::Waiting;
  }
  code.may_yield |= code.may_poll && std::ranges::any_of(code.program.code, is_watched_read);
}

std::unique_ptr<const Code> bind(const isa::Program& program, Engine engine) {
  const size_t size = program.code.size();
  HoistedRegisters hoisted = engine == Engine::Reference
                                 ? HoistedRegisters(program.registers.size())
                                 : hoist_invariants(program);
  RegisterLayout layout(program, hoisted);
  auto code = std::make_unique<Code>(Code{.program = program,
                                          .hoisted = std::move(hoisted),
                                          .layout = std::move(layout),
                                          .extras = std::vector<StepExtra>(size),
                                          .blocks = std::vector<BoundBlock>(size),
                                          .may_use_stack = program.kernel().frame_bytes != 0});
  mark_unread_atomics(*code);
  for (Pc pc = 0; pc < size; ++pc) {
    bind_step(*code, pc, engine);
  }
  bind_blocks(*code);
  return code;
}

}  // namespace

void avoid_avx512() { hwy::DisableTargets(HWY_AVX3); }

Executable::Executable(isa::Program program, Engine engine)
    : program_(std::move(program)), code_(exec::bind(program_, engine)) {}

Executable::~Executable() = default;

bool Executable::may_poll() const { return code_->may_poll; }

}  // namespace warpsim::exec
