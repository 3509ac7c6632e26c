#include "sim/check/unset_values.h"

#include <algorithm>

#include "sim/numeric/shuffle.h"

namespace warpsim::check {
namespace {

using isa::Instruction;
using isa::Opcode;
using isa::Operand;
using isa::Pc;
using isa::Space;

bool is_shuffle(Opcode opcode) {
  return opcode >= Opcode::ShuffleIndex && opcode <= Opcode::ShuffleXor;
}

/// Those whose values matter.
std::span<const Operand> used_sources(const Instruction& instruction,
                                      const events::RunningCall& call, unsigned lane) {
  const std::span<const Operand> all = instruction.sources;
  if (instruction.opcode == Opcode::WarpgroupMma) {
    const Operand keeps_sum = all[instruction.sources_of_a() + 1];
    return all.first(all.size() -
                     (call.value(keeps_sum, lane) == 0 ? instruction.results.size() : 0));
  }
  return instruction.opcode == Opcode::Prefetch ? all.first(0) : all;
}

}  // namespace

void UnsetValues::enter_warp(bool is_first_slice) {
  if (is_first_slice) {
    start_frame(program_.kernel(), 0, 0, LaneMask::all());
  }
  update_watched();
}

void UnsetValues::update_watched() {
  watched_ = state().has_passed_unset_parameter ? events::kCallParameters : 0;
  for (const auto& entry : state().registers) {
    watched_ |= events::filter_of_register(entry.first.second);
  }
}

/// Blocks read unset global memory in their order. Of other reads, a block knows only its own.
bool UnsetValues::is_reported(const UnsetRead& read) const {
  return read.space == Space::Global
             ? reads_unset_global_[read.reader.pc()].load(std::memory_order_relaxed)
             : residents_.block().unset_reads.contains(read.reader.pc());
}

void UnsetValues::report(const UnsetRead& read, Pc use) {
  if (read.space == Space::Global) {
    reads_unset_global_[read.reader.pc()].store(true, std::memory_order_relaxed);
  } else {
    residents_.block().unset_reads.insert(read.reader.pc());
  }
  findings_.add_unset_read(launch_, read, use, [&] {
    if (read.space == Space::Shared) {
      return named_shared_byte(program_.shared, read.address % isa::SharedLayout::kBlockSpan);
    }
    // A block of the heap may have been freed since.
    const memory::Allocation allocation =
        memory_.nearest(read.address).value_or(memory::Allocation{});
    return NamedByte{allocation.label, read.address - allocation.address};
  });
}

// Registers

UnsetRegister* UnsetValues::find(Operand operand) const {
  if (!operand.is_register() || (watched_ & events::filter_of_register(operand.index)) == 0) {
    return nullptr;
  }
  const auto found = state().registers.find({call_->depth(), operand.index});
  return found == state().registers.end() ? nullptr : &found->second;
}

LaneMask UnsetValues::unset_lanes(Operand operand) const {
  const UnsetRegister* const held = find(operand);
  return held != nullptr ? held->lanes : LaneMask();
}

UnsetValue UnsetValues::read(Pc pc, Operand operand, unsigned lane) const {
  const UnsetRegister* const held = find(operand);
  if (held == nullptr || !held->lanes.has(lane)) {
    return {};
  }
  UnsetValue value = held->values[lane];
  // A variable that nothing wrote is blamed on the first line that does more than move it.
  if (Stamp& reader = value.provenance.read.reader;
      reader.actor() == 0 && program_.code[pc].opcode != Opcode::Mov) {
    reader = stamp_of(pc, lane);
    value.bits = is_in_algorithm(program_, pc) ? 0 : value.bits;
  }
  return value;
}

UnsetRegister& UnsetValues::hold(uint32_t depth, Operand operand, LaneMask lanes) {
  UnsetRegister& held = state().registers[{depth, operand.index}];
  held.lanes |= lanes;
  watched_ |= events::filter_of_register(operand.index);
  return held;
}

void UnsetValues::write(Operand operand, unsigned lane, const UnsetValue& value) {
  if (value.bits != 0) {
    hold(call_->depth(), operand, LaneMask::only(lane)).values[lane] = value;
  }
}

void UnsetValues::clear(Operand operand, LaneMask lanes) {
  if (UnsetRegister* const held = find(operand);
      held != nullptr && (held->lanes -= lanes).empty()) {
    state().registers.erase({call_->depth(), operand.index});
    update_watched();
  }
}

void UnsetValues::use(Pc pc, Operand operand, LaneMask lanes) {
  lanes &= unset_lanes(operand);
  for (const unsigned lane : lanes) {
    const auto [bits, provenance] = read(pc, operand, lane);
    // An atomic may exchange a struct with its padding.
    if (bits != 0 && (!provenance.is_merged || provenance.is_computed ||
                      program_.code[pc].opcode != Opcode::Atomic)) {
      report(provenance.read, pc);
    }
  }
  clear(operand, lanes);
}

// Instructions

void UnsetValues::step(Pc pc, LaneMask lanes) {
  const Instruction& instruction = program_.code[pc];
  if (instruction.guard.present()) {
    use(pc, instruction.guard, lanes);
    for (const unsigned lane : LaneMask(lanes)) {
      lanes -= call_->value(instruction.guard, lane) == 0 ? LaneMask::only(lane) : LaneMask();
    }
  }
  if (lanes.empty()) {
    return;
  }
  if (is_lane_computation(instruction)) {
    return compute(pc, lanes);
  }
  if (instruction.opcode == Opcode::Load || instruction.opcode == Opcode::Store) {
    return step_in_memory(pc, lanes);
  }
  if (is_shuffle(instruction.opcode) || instruction.opcode == Opcode::Ballot) {
    return exchange(pc, lanes);
  }
  for (const Operand& source : used_sources(instruction, *call_, lanes.first())) {
    use(pc, source, lanes);
  }
  for (const Operand& result : instruction.results) {
    clear(result, lanes);
  }
  if (instruction.opcode == Opcode::Call) {
    for (const isa::Slot& slot : program_.calls[instruction.target].results) {
      mark_stack(call_->base() + slot.offset, slot.bytes, lanes, false);
    }
  }
}

void UnsetValues::compute(Pc pc, LaneMask lanes) {
  const Instruction& instruction = program_.code[pc];
  LaneMask affected;
  for (const Operand& source : instruction.sources) {
    affected |= unset_lanes(source) & lanes;
  }
  for (const unsigned lane : affected) {
    UnsetSources sources;
    numeric::LaneSources values{};
    for (size_t index = 0; index < instruction.sources.size(); ++index) {
      sources[index] = read(pc, instruction.sources[index], lane);
      values[index] = call_->value(instruction.sources[index], lane);
    }
    for (size_t index = 0; index < instruction.results.size(); ++index) {
      const UnsetValue result = unset_result(instruction, index, sources, values);
      if (result.bits == 0) {
        clear(instruction.results[index], LaneMask::only(lane));
      }
      write(instruction.results[index], lane, result);
    }
  }
  for (const Operand& result : instruction.results) {
    clear(result, lanes - affected);
  }
}

/// A shuffle or a ballot. Lanes that come to it from elsewhere count as set.
void UnsetValues::exchange(Pc pc, LaneMask lanes) {
  const Instruction& instruction = program_.code[pc];
  const std::vector<Operand>& sources = instruction.sources;
  for (const Operand& control : std::span(sources).subspan(1)) {
    use(pc, control, lanes);
  }
  const LaneMask unset_sources = unset_lanes(sources[0]) & lanes;
  Lanes<UnsetValue> taken;
  for (const unsigned lane : unset_sources.any() ? lanes : LaneMask()) {
    if (instruction.opcode == Opcode::Ballot) {
      taken[lane] = read(pc, sources[0], unset_sources.first());
      taken[lane].bits =
          taken[lane].bits == 0 ? 0 : unset_sources.bits() & call_->value(sources[1], lane);
      continue;
    }
    const unsigned from =
        numeric::shuffle_source(instruction.opcode, lane, call_->value(sources[1], lane),
                                call_->value(sources[2], lane))
            .lane;
    taken[lane] = unset_sources.has(from) ? read(pc, sources[0], from) : UnsetValue{};
  }
  for (const Operand& result : instruction.results) {
    clear(result, lanes);
  }
  for (const unsigned lane : lanes) {
    write(instruction.results[0], lane, taken[lane]);
  }
}

/// The values are followed when the request comes, but the parameters of calls make none.
void UnsetValues::step_in_memory(Pc pc, LaneMask lanes) {
  const Instruction& access = program_.code[pc];
  use(pc, access.sources[0], lanes);
  for (const Operand& result : access.results) {
    clear(result, lanes);
  }
  if (access.space == Space::CallParameter) {
    move_in_stack(pc, call_->value(access.sources[0], lanes.first()) + access.displacement, lanes);
  }
}

void UnsetValues::load(Pc pc, unsigned lane, unsigned element, const Provenance& provenance) {
  // Once a read is a finding, its further values need only be counted.
  if (provenance.read.reader.pc() == pc && is_reported(provenance.read)) {
    return report(provenance.read, pc);
  }
  const Instruction& instruction = program_.code[pc];
  const uint64_t bits =
      isa::is_signed(instruction.type) ? ~uint64_t{0} : bits_of_type(instruction.type);
  write(instruction.results[element], lane, {bits, provenance});
}

void UnsetValues::visit_stored(Pc pc, uint64_t address, unsigned lane,
                               const StoreVisitor& visit) const {
  constexpr uint64_t kByte = 0xff;
  const Instruction& store = program_.code[pc];
  const uint32_t bytes = isa::bytes_of(store.type);
  for (unsigned element = 0; element < store.elements; ++element, address += bytes) {
    auto [bits, provenance] = read(pc, store.sources[1 + element], lane);
    bits &= bits_of_type(store.type);
    const bool is_partial = bits != bits_of_type(store.type);
    // Packed members and bit-fields keep their set bytes. A number that was masked or widened has
    // no value as a whole.
    if (is_partial && (provenance.is_merged || address == provenance.read.address)) {
      for (uint32_t byte = 0; byte < bytes; ++byte) {
        if ((bits >> (8 * byte) & kByte) == kByte) {
          visit(lane, address + byte, 1, provenance);
        }
      }
    } else if (bits != 0) {
      provenance.is_computed |= is_partial && store.space != Space::CallParameter;
      visit(lane, address, bytes, provenance);
    }
  }
}

LaneMask UnsetValues::stored_lanes(const Instruction& store) const {
  LaneMask lanes;
  for (const Operand& value : std::span(store.sources).subspan(1)) {
    lanes |= unset_lanes(value);
  }
  return lanes;
}

void UnsetValues::store(const events::Request& request, LaneMask lanes, const StoreVisitor& visit) {
  for (const unsigned lane : lanes& stored_lanes(program_.code[request.pc])) {
    visit_stored(request.pc, request.address(lane), lane, visit);
  }
}

// Stacks

void UnsetValues::mark_stack(uint64_t address, uint64_t bytes, LaneMask lanes, bool unset) {
  std::vector<LaneMask>& stack = state().stack;
  if (unset && stack.size() < address + bytes) {
    stack.resize(address + bytes);
  }
  for (uint64_t byte = address; byte < std::min<uint64_t>(address + bytes, stack.size()); ++byte) {
    stack[byte] = unset ? stack[byte] | lanes : stack[byte] - lanes;
  }
}

LaneMask UnsetValues::unset_in_stack(uint64_t address, uint32_t bytes, LaneMask lanes) const {
  const std::vector<LaneMask>& stack = state().stack;
  for (uint32_t byte = 0; byte < bytes && lanes.any(); ++byte) {
    lanes &= address + byte < stack.size() ? stack[address + byte] : LaneMask();
  }
  return lanes;
}

std::optional<Provenance> UnsetValues::provenance_in_stack(Pc pc, unsigned lane,
                                                           uint64_t address) const {
  const auto found = state().provenances.find({address / kWordBytes, lane});
  if (found != state().provenances.end()) {
    return found->second;
  }
  if (is_in_algorithm(program_, pc)) {
    return std::nullopt;
  }
  return Provenance{{stamp_of(pc, lane), Space::Local, address}};
}

void UnsetValues::start_frame(const isa::Function& function, uint32_t depth, uint32_t base,
                              LaneMask lanes) {
  const bool starts_unset = !is_in_algorithm(program_, function.entry);
  if (function.frame_bytes != 0) {
    const uint32_t unset_bytes = starts_unset ? function.local_bytes : 0;
    mark_stack(base, unset_bytes, lanes, true);
    mark_stack(base + unset_bytes, function.frame_bytes - unset_bytes, lanes, false);
    auto& provenances = state().provenances;
    for (auto stale = provenances.lower_bound({base / kWordBytes, 0});
         stale != provenances.end();) {
      stale = lanes.has(stale->first.second) ? provenances.erase(stale) : std::next(stale);
    }
  }
  if (!starts_unset) {
    return;
  }
  for (const isa::Register index : program_.unset_registers(function)) {
    const Operand result{.index = index, .storage = program_.registers[index].storage};
    UnsetRegister& held = hold(depth, result, lanes);
    for (const unsigned lane : lanes) {
      held.values[lane] = {result.storage == isa::Storage::Predicate ? 1 : ~uint64_t{0}};
    }
  }
}

void UnsetValues::copy_slots(std::span<const isa::Slot> from, uint32_t from_base,
                             std::span<const isa::Slot> to, uint32_t to_base, LaneMask lanes) {
  auto& provenances = state().provenances;
  for (size_t index = 0; index < std::min(from.size(), to.size()); ++index) {
    for (uint32_t byte = 0; byte < std::min(from[index].bytes, to[index].bytes); ++byte) {
      const uint64_t source = from_base + from[index].offset + byte;
      const uint64_t target = to_base + to[index].offset + byte;
      const LaneMask unset = unset_in_stack(source, 1, lanes);
      mark_stack(target, 1, lanes - unset, false);
      mark_stack(target, 1, unset, true);
      for (const unsigned lane : unset) {
        if (const auto found = provenances.find({source / kWordBytes, lane});
            found != provenances.end()) {
          provenances[{target / kWordBytes, lane}] = found->second;
        }
      }
    }
  }
}

void UnsetValues::enter_call(const events::CallEdge& edge) {
  start_frame(edge.callee, edge.depth, edge.callee_base, edge.lanes);
  if (state().has_passed_unset_parameter) {
    copy_slots(edge.call.arguments, edge.caller_base, edge.callee.parameters, edge.callee_base,
               edge.lanes);
  }
}

void UnsetValues::leave_call(const events::CallEdge& edge) {
  if (watched_ == 0) {
    return;
  }
  if (state().has_passed_unset_parameter) {
    copy_slots(edge.callee.results, edge.callee_base, edge.call.results, edge.caller_base,
               edge.lanes);
  }
  auto& registers = state().registers;
  for (auto held = registers.lower_bound({edge.depth, 0}); held != registers.end();) {
    held = (held->second.lanes -= edge.lanes).empty() ? registers.erase(held) : std::next(held);
  }
  update_watched();
}

void UnsetValues::move_in_stack(Pc pc, uint64_t address, LaneMask lanes) {
  const Instruction& access = program_.code[pc];
  const uint32_t bytes = isa::bytes_of(access.type);
  if (access.opcode == Opcode::Load) {
    for (unsigned element = 0; element < access.elements; ++element, address += bytes) {
      for (const unsigned lane : unset_in_stack(address, bytes, lanes)) {
        if (const std::optional<Provenance> provenance = provenance_in_stack(pc, lane, address)) {
          load(pc, lane, element, *provenance);
        }
      }
    }
    return;
  }
  mark_stack(address, uint64_t{bytes} * access.elements, lanes, false);
  // An out-of-bounds address must not make the marks grow.
  constexpr uint64_t kLargestStack = 1 << 20;
  if (access.opcode != Opcode::Store || !may_store_unset() || address > kLargestStack) {
    return;
  }
  for (const unsigned lane : lanes& stored_lanes(access)) {
    visit_stored(pc, address, lane,
                 [&](unsigned, uint64_t at, uint32_t count, const Provenance& provenance) {
                   mark_stack(at, count, LaneMask::only(lane), true);
                   for (uint64_t word = at / kWordBytes; word * kWordBytes < at + count; ++word) {
                     state().provenances[{word, lane}] = provenance;
                   }
                   if (access.space == Space::CallParameter) {
                     state().has_passed_unset_parameter = true;
                     watched_ |= events::kCallParameters;
                   }
                 });
  }
}

void UnsetValues::access_stack(const events::Request& request, LaneMask lanes) {
  if (program_.code[request.pc].unit() != isa::Unit::Memory) {
    return;
  }
  if (request.pattern.span == 0) {
    return move_in_stack(request.pc, request.base, lanes);
  }
  for (const unsigned lane : lanes) {
    move_in_stack(request.pc, request.address(lane), LaneMask::only(lane));
  }
}

void UnsetValues::use_stack(const events::SpanAccess& span) {
  const LaneMask lane = LaneMask::only(span.lane);
  if (span.kind != events::AccessKind::Load) {
    mark_stack(span.address, span.bytes, lane, false);
  } else if (unset_in_stack(span.address, span.bytes, lane).any()) {
    if (const auto provenance = provenance_in_stack(span.pc, span.lane, span.address)) {
      report(provenance->read, span.pc);
    }
  }
}

}  // namespace warpsim::check
