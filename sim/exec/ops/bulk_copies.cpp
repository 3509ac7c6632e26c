#include "sim/exec/ops/bulk_copies.h"

#include <array>
#include <atomic>
#include <cstring>

#include "sim/exec/ops/handlers.h"
#include "sim/exec/ops/mbarrier.h"
#include "sim/numeric/lane_function.h"

namespace warpsim::exec {
namespace {

using events::AccessKind;
using isa::Opcode;
using isa::Space;

constexpr uint32_t kBulkAlignment = 16;

/// Blocks on other workers may reduce into the same elements.
template <class Element>
void reduce_into(const isa::Instruction& reduction, std::byte* to,
                 std::span<const std::byte> from) {
  // Unlike an atomic in global memory, it keeps subnormal singles, whatever PTX's manual says.
  const bool keeps_subnormals = reduction.type == isa::Type::F32 && !reduction.has(isa::Flag::Ftz);
  const Space adder = keeps_subnormals ? Space::Shared : Space::Global;
  for (size_t at = 0; at < from.size(); at += sizeof(Element)) {
    Element operand = 0;
    std::memcpy(&operand, &from[at], sizeof operand);
    const std::atomic_ref element(*reinterpret_cast<Element*>(to + at));
    Element old = element.load(std::memory_order_relaxed);
    while (!element.compare_exchange_weak(
        old, numeric::atomic_result(reduction, adder, old, operand, 0))) {
    }
  }
}

template <Space kTo, Space kFrom>
void copy_bytes(const BulkCopy& copy, const Step& step, unsigned lane) {
  const uint64_t bytes = copy.value(2);
  if (bytes % kBulkAlignment != 0) {
    note_survived(
        copy.context(), step.pc, lane, DiagnosticKind::Misaligned,
        "A bulk copy moves multiples of 16 bytes, and this one has " + std::to_string(bytes) + ".",
        "Round the size up, or copy the rest with plain loads and stores.");
  }
  const std::byte* const from =
      bytes != 0 ? copy.reach(AccessKind::Load, {kFrom, copy.address(1), bytes, kBulkAlignment})
                 : nullptr;
  const auto write = [&](uint64_t place) {
    if (from != nullptr) {
      copy.write(copy.instruction(), kTo, place, kBulkAlignment, {from, bytes});
    }
  };
  if constexpr (kTo == Space::Shared) {
    copy.deliver(3, bytes, write);
  } else {
    write(copy.address(0));
  }
}

template <Space kTo, Space kFrom>
void copy_bulk(Context& context, const Step& step, LaneMask lanes) {
  for (const unsigned lane : lanes) {
    copy_bytes<kTo, kFrom>({context, step, lane}, step, lane);
  }
}

/// st.async and red.async, whose bytes come from registers.
void send_values(const BulkCopy& copy) {
  const isa::Instruction& instruction = copy.instruction();
  const uint32_t element_bytes = isa::bytes_of(instruction.type);
  const uint32_t bytes = instruction.elements * element_bytes;
  std::array<std::byte, 4 * sizeof(uint64_t)> values{};
  for (size_t element = 0; element < instruction.elements; ++element) {
    const uint64_t value = copy.value(1 + element);
    std::memcpy(&values[element * element_bytes], &value, element_bytes);
  }
  copy.deliver(1 + instruction.elements, bytes, [&](uint64_t place) {
    copy.write(instruction, instruction.space, place, bytes, {values.data(), bytes});
  });
}

}  // namespace

uint64_t BulkCopy::value(size_t source) const {
  return context_.registers.lane(instruction().sources[source], lane_);
}

std::byte* BulkCopy::reach(AccessKind kind, Span span) const {
  const Located place = locate_span(context_, step_.pc, lane_, kind, span);
  const events::SpanAccess access{step_.pc, lane_, kind, place.space, place.address, span.bytes};
  context_.sync_observers.raise(&events::WarpObserver::on_span, access);
  if (context_.sampler != nullptr && place.space == Space::Global && place.host != nullptr &&
      instruction().is_bulk_copy()) {
    context_.warp->progress.lines +=
        context_.sampler->add_bulk(access, context_.warp_id(), context_.warp->progress);
  }
  return place.host;
}

void BulkCopy::write(const isa::Instruction& reduction, Space space, uint64_t place,
                     uint32_t alignment, std::span<const std::byte> bytes) const {
  const bool reduces = reduction.combine != isa::Combine::None;
  std::byte* const to = reach(reduces ? AccessKind::Atomic : AccessKind::Store,
                              {space, place, bytes.size(), alignment});
  if (to == nullptr) {
    return;
  }
  if (!reduces) {
    std::memmove(to, bytes.data(), bytes.size());
    return;
  }
  const uint32_t element_bytes = isa::bytes_of(reduction.type);
  const auto reduce = element_bytes == sizeof(uint16_t)   ? reduce_into<uint16_t>
                      : element_bytes == sizeof(uint32_t) ? reduce_into<uint32_t>
                                                          : reduce_into<uint64_t>;
  reduce(reduction, to, bytes.first(bytes.size() - bytes.size() % element_bytes));
}

void BulkCopy::count_off(uint64_t barrier, uint64_t bytes) const {
  const Space space = instruction().is_bulk_copy() ? Space::Shared : instruction().space;
  update_mbarrier(context_, step_.pc, lane_, space, barrier,
                  [&](Mbarrier& state) { state.bytes -= static_cast<int64_t>(bytes); });
}

void BulkCopy::refuse(const std::string& cause, const char* remedy, DiagnosticKind kind) const {
  throw fatal_fault(Ending::IllegalInstruction, context_, step_.pc, lane_, kind, cause, remedy);
}

Handler bulk_copy_handler(const isa::Instruction& instruction) {
  // clang-format off
  switch (instruction.opcode) {
    case Opcode::BulkLoad:          return copy_bulk<Space::Shared, Space::Global>;
    case Opcode::BulkToBlock:
    case Opcode::BulkReduceToBlock: return copy_bulk<Space::Shared, Space::Shared>;
    case Opcode::BulkStore:
    case Opcode::BulkReduce:        return copy_bulk<Space::Global, Space::Shared>;
    case Opcode::AsyncStore:
    case Opcode::AsyncReduce:       return for_each_issuer<send_values>;
    default:                        return nullptr;
  }
  // clang-format on
}

}  // namespace warpsim::exec
