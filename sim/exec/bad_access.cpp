#include "sim/exec/bad_access.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <string>

#include "shared/records/named_buffers.h"
#include "shared/support/bits.h"
#include "shared/support/language.h"
#include "shared/support/text.h"
#include "sim/exec/address_spaces.h"

namespace warpsim::exec {
namespace {

using isa::SharedLayout;
using isa::Space;

/// Addresses below this come from a null pointer and an index.
constexpr uint64_t kNullPointerReach = uint64_t{1} << 32;

constexpr const char* kCheckIndex =
    "Check the index against the size, for the first and the last threads above all.";

constexpr const char* kFarIndex =
    "The index is probably far outside the array's shape. Numba does not check it.";

constexpr const char* kFarOffset =
    "The offset is probably far outside the tensor. Check the strides, and that no product "
    "overflows 32 bits.";

constexpr Wording kNoDynamicShared{
    .cuda =
        "An extern __shared__ array gets its size from the launch. Give it in bytes as the third "
        "value: <<<blocks, threads, n * sizeof(float)>>>. Without host code, it is --shared.",
    .python =
        "A cuda.shared.array of shape 0 gets its size from the launch. Give it in bytes as the "
        "fourth value: kernel[blocks, threads, 0, n * 4] for n of float32."};
constexpr Wording kCheckDynamicShared{
    .cuda =
        "Check the index, and that the launch asks for enough: the third value in <<<...>>> is the "
        "size in bytes, such as n * sizeof(float). Without host code, it is --shared.",
    .python =
        "Check the index, and that the launch asks for enough: the fourth value in kernel[...] is "
        "the size in bytes, such as n * 4 for n of float32."};
constexpr Wording kCheckSharedIndex{
    .cuda =
        "Check the index against the array's size. Each thread block has its own copy, so it is "
        "usually indexed by threadIdx, not by the index in the grid.",
    .python =
        "Check the index against the shape of the cuda.shared.array. Each thread block has its own "
        "copy, so it is usually indexed by cuda.threadIdx, not by cuda.grid().",
    .directives = "Check the index against the size of the gang's private array."};
constexpr Wording kCheckSize{
    .cuda = "Check too that the size was given in bytes: n * sizeof(float), not n.",
    .python =
        "Numba checks no index, and cuda.grid() counts the threads of whole blocks: guard the "
        "access with `if i < a.shape[0]`.",
    .directives =
        "Check too that the data clause covers all that the loop uses: in a[first:count], the "
        "second number is a count.",
    .fortran = "Check too that the data clause covers all that the loop uses, as in a(first:last).",
    .triton =
        "Triton checks no offset, and tl.arange() covers a whole block: give tl.load and tl.store "
        "a mask, such as `mask=offsets < n`."};

/// The piece of memory that an access was most likely meant for.
struct Neighbour {
  std::string label;
  uint64_t address = 0;
  uint64_t bytes = 0;
  bool freed = false;
  /// Whether a GPU lets the access pass.
  bool survivable = false;
  std::string remedy = kCheckIndex;

  int64_t offset_of(const BadAccess& access) const {
    return static_cast<int64_t>(access.address - address);
  }

  /// The bytes between the access and the nearer end.
  uint64_t distance_to(const BadAccess& access) const {
    return offset_of(access) < 0 ? address - access.address
                                 : std::max(access.address - address, bytes) - bytes;
  }
};

Language language_at(const Context& context, const BadAccess& access) {
  const isa::Program& program = context.code.program;
  return language_of(blamed_location(program, *context.frame, access.pc).file,
                     program.kernel().name);
}

std::string count_of_bytes(uint64_t bytes) { return counted(bytes, "byte"); }

std::string action_of(const BadAccess& access) {
  switch (access.kind) {
    case events::AccessKind::Load:
      return "A read of " + count_of_bytes(access.bytes);
    case events::AccessKind::Store:
      return "A write of " + count_of_bytes(access.bytes);
    default:
      return "An atomic update of " + count_of_bytes(access.bytes);
  }
}

Neighbour shared_neighbour(const Context& context, const BadAccess& access) {
  const SharedLayout& layout = context.code.program.shared;
  const uint64_t allotted =
      round_up(shared_bytes_of(context.launch), context.launch.machine.shared_unit_bytes);
  const auto neighbour_of = [&](const isa::SharedArray& array, std::string label, uint64_t bytes) {
    const uint64_t packed =
        SharedLayout::kReservedBytes + array.packed_offset + (access.address - array.address);
    return Neighbour{std::move(label), array.address, bytes, false, packed < allotted};
  };
  const uint64_t dynamic_bytes = context.launch.shape.dynamic_shared_bytes;
  Neighbour nearest = neighbour_of(layout.dynamic, "the dynamic shared memory", dynamic_bytes);
  const Language language = language_at(context, access);
  nearest.remedy = (dynamic_bytes == 0 ? kNoDynamicShared : kCheckDynamicShared).in(language);
  bool is_candidate = !layout.dynamic.name.empty();
  for (const isa::SharedArray& array : layout.arrays) {
    Neighbour other = neighbour_of(array, "the shared array " + array.name, array.bytes);
    if (!is_candidate || other.distance_to(access) < nearest.distance_to(access)) {
      nearest = std::move(other);
      nearest.remedy = kCheckSharedIndex.in(language);
      is_candidate = true;
    }
  }
  return nearest;
}

Neighbour remote_neighbour(const Context& context, BadAccess access, uint32_t rank) {
  access.address %= SharedLayout::kBlockSpan;
  Neighbour neighbour = shared_neighbour(context, access);
  neighbour.address = SharedLayout::in_block(rank, neighbour.address);
  neighbour.label += fmt::format(" of the cluster's block {}", rank);
  if (rank >= context.launch.cluster_blocks()) {
    neighbour.survivable = false;
    neighbour.remedy =
        fmt::format("The cluster has only {}.", counted(context.launch.cluster_blocks(), "block"));
  }
  return neighbour;
}

std::optional<Neighbour> neighbour_of(const Context& context, const BadAccess& access) {
  if (access.space == Space::Shared) {
    const std::optional<uint32_t> rank = SharedLayout::rank_at(access.address);
    return rank && context.launch.cluster ? remote_neighbour(context, access, *rank)
                                          : shared_neighbour(context, access);
  }
  if (is_stack(access.space)) {
    const Frame& frame = *context.frame;
    // A GPU's stack grows downward from its limit, so a little on either side is still mapped.
    const uint64_t slack = context.launch.machine.stack_bytes;
    return Neighbour{
        .label = "the thread's local memory",
        .bytes = frame.free_starts.empty() ? frame.base + frame.function->local_bytes : frame.top(),
        .survivable = access.address + slack < frame.top() + 2 * slack,
        .remedy = "Check the indices of the arrays that this function or its callers declare."};
  }
  if (access.space == Space::KernelParameter) {
    return Neighbour{"the kernel's read-only parameters", 0, context.launch.parameters.size()};
  }
  std::optional<memory::Allocation> allocation = context.launch.memory.find(access.address);
  if (!allocation) {
    allocation = context.launch.memory.nearest(access.address);
  }
  if (!allocation) {
    return std::nullopt;
  }
  Neighbour neighbour{allocation->label, allocation->address, allocation->bytes, allocation->freed,
                      true};
  if (!context.launch.machine.reaches(*allocation)) {
    neighbour.label += fmt::format(" on GPU {}", allocation->device);
    neighbour.survivable = false;
    neighbour.remedy = fmt::format(
        "This kernel runs on GPU {}. Copy the data there, or call cudaDeviceEnablePeerAccess({}, "
        "0).",
        context.launch.machine.device, allocation->device);
  } else if (neighbour.freed) {
    neighbour.remedy = "Free the memory only after the last launch that uses it.";
  } else if (neighbour.label.starts_with(NamedBuffers::kLabel)) {
    neighbour.remedy += " If the index is right, give the buffer more elements.";
  } else if (neighbour.offset_of(access) >= 0 && access.space != Space::Constant) {
    neighbour.remedy += fmt::format(" {}", kCheckSize.in(language_at(context, access)));
  }
  return neighbour;
}

std::string relation(const BadAccess& access, const Neighbour& neighbour) {
  const std::string whole =
      fmt::format("{}, which has {}", neighbour.label, count_of_bytes(neighbour.bytes));
  const uint64_t distance = neighbour.distance_to(access);
  if (neighbour.offset_of(access) < 0) {
    return fmt::format("{} before the start of {}", count_of_bytes(distance), whole);
  }
  const uint64_t offset = access.address - neighbour.address;
  if (offset + access.bytes <= neighbour.bytes) {
    return fmt::format("at byte {} of {}", with_separators(offset), whole);
  }
  if (offset < neighbour.bytes) {
    return "across the end of " + whole;
  }
  return distance == 0 ? "just past the end of " + whole
                       : fmt::format("{} past the end of {}", count_of_bytes(distance), whole);
}

/// The same place as the source code counts it. Empty where an index would mislead: local memory
/// and the parameters hold several variables.
std::string as_index(const BadAccess& access, const Neighbour& neighbour, Language language) {
  const int64_t offset = neighbour.offset_of(access);
  const int64_t size = access.bytes;
  const bool inside = static_cast<uint64_t>(offset) < neighbour.bytes;
  if (inside || neighbour.freed || is_stack(access.space) ||
      access.space == Space::KernelParameter || neighbour.bytes == 0 ||
      neighbour.bytes % size != 0 || offset % size != 0) {
    return {};
  }
  if (language == Language::Fortran) {
    return fmt::format(" In elements of that size, counted from 1, this is element {} of {}.",
                       offset / size + 1, with_separators(neighbour.bytes / size));
  }
  return fmt::format(
      " In elements of that size, this is index {}{}, and the valid ones are 0 to {}.",
      offset < 0 ? "-" : "", with_separators(std::abs(offset) / size),
      with_separators(neighbour.bytes / size - 1));
}

Wording invalid_pointer_remedy(const Context& context, const BadAccess& access) {
  if (access.address < kNullPointerReach) {
    return {.cuda =
                "The pointer is probably null. Check that it was allocated, and that cudaMalloc "
                "returned cudaSuccess.",
            .python = "The array is probably empty. Check its shape.",
            .directives =
                "The pointer is probably null, or in no data clause. Name what it points to, as in "
                "copy(a[0:n]) or map(a[0:n]).",
            .fortran = "The array is probably not allocated, or in no data clause."};
  }
  if (context.launch.memory.in_device_range(access.address)) {
    return {.cuda =
                "The pointer seems to be the device's, so the index is probably far too large, or "
                "negative.",
            .python = kFarIndex,
            .triton = kFarOffset};
  }
  return {.cuda =
              "This is probably a pointer of the host's, to a variable or from malloc or new. A "
              "kernel needs one from cudaMalloc or cudaMallocManaged, also inside a struct, and "
              "for a __device__ variable one from cudaGetSymbolAddress. If it has one, the index "
              "is far too large, or negative.",
          .python = kFarIndex,
          .directives =
              "This is probably a pointer of the host's. Name what it points to in a data clause, "
              "as in copy(a[0:n]) or map(a[0:n]), also for a pointer inside a struct. If it is "
              "named, the index is far too large, or negative.",
          .fortran =
              "This is probably an address of the host's. Name the array in a data clause, also if "
              "it is a component of a derived type. If it is named, the index is far too large, or "
              "negative.",
          .triton = kFarOffset};
}

Fault invalid_pointer_fault(const Context& context, const BadAccess& access) {
  return fatal_fault(Ending::IllegalAddress, context, access.pc, access.lane,
                     DiagnosticKind::InvalidPointer,
                     fmt::format("{} went to address {:#x}, which is near no allocation.",
                                 action_of(access), access.address),
                     invalid_pointer_remedy(context, access).in(language_at(context, access)));
}

}  // namespace

Fault misaligned_fault(const Context& context, const BadAccess& access, uint32_t alignment) {
  const std::optional<Neighbour> neighbour = neighbour_of(context, access);
  if (!neighbour) {
    return invalid_pointer_fault(context, access);
  }
  return fatal_fault(
      Ending::MisalignedAddress, context, access.pc, access.lane, DiagnosticKind::Misaligned,
      fmt::format("{} is misaligned by {}: it lies {}.", action_of(access),
                  count_of_bytes(access.address % alignment), relation(access, *neighbour)),
      fmt::format("Its address must be a multiple of {}. Look for a pointer that was "
                  "cast to a wider type.",
                  alignment));
}

void report_stray_access(Context& context, const BadAccess& access) {
  const std::optional<Neighbour> neighbour = neighbour_of(context, access);
  if (!neighbour) {
    throw invalid_pointer_fault(context, access);
  }
  const DiagnosticKind kind =
      neighbour->freed ? DiagnosticKind::UseAfterFree : DiagnosticKind::OutOfBounds;
  const auto describe = [&] {
    return diagnose(context, access.pc, access.lane, kind,
                    fmt::format("{} lies {}{}.{}", action_of(access), relation(access, *neighbour),
                                neighbour->freed ? " and was already freed" : "",
                                as_index(access, *neighbour, language_at(context, access))),
                    neighbour->remedy);
  };
  context.observers.raise(&events::WarpObserver::on_fault, access.pc, access.lane);
  if (!neighbour->survivable) {
    throw Fault(Ending::IllegalAddress, describe());
  }
  context.survived.add(kind, access.pc, context.block->index, describe);
}

}  // namespace warpsim::exec
