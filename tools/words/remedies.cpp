#include "tools/words/remedies.h"

#include <fmt/core.h>

#include <algorithm>

#include "shared/access/rules.h"
#include "shared/support/language.h"
#include "shared/support/text.h"
#include "tools/summary/machine_code.h"

namespace warpsim::words {
namespace {

using advice::Advice;
using advice::Problem;
using advice::Remedy;
using summary::KernelSummary;

Wording stride_remedy(Remedy remedy) {
  switch (remedy) {
    case Remedy::SplitStructs:
      return {
          .cuda =
              "Let neighbouring threads use neighbouring elements. If these are fields of a "
              "struct, give each field an array of its own; if each thread loops over a chunk, use "
              "a grid-stride loop.",
          .python =
              "Let neighbouring threads use neighbouring elements. If these are fields of a record "
              "dtype, or a short last axis as in a[i, 0], give each an array of its own; if each "
              "thread loops over a chunk, use range(cuda.grid(1), n, cuda.gridsize(1))."};
    case Remedy::SwapXAndY:
      return {.cuda =
                  "The lanes of a warp differ in threadIdx.x, and here they walk down a column. "
                  "Swap the roles of x and y, so that threadIdx.x picks the column.",
              .python =
                  "The lanes of a warp differ in x, the first value of cuda.grid(2), and here they "
                  "walk across the array's order. In NumPy's usual C order, make x the last index: "
                  "a[y, x], not a[x, y]. With order='F', make it the first."};
    case Remedy::TransposeInTile:
      return {.cuda =
                  "The lanes walk down a column here, but along a row elsewhere, so swapping x and "
                  "y only moves the problem. Pass a tile through shared memory, and read and write "
                  "it by rows.",
              .python =
                  "The lanes walk down a column here, but along a row elsewhere, so swapping x and "
                  "y only moves the problem. Pass a tile through a cuda.shared.array, and read and "
                  "write the arrays by rows: a[y, x]."};
    default:
      return {.cuda =
                  "Let neighbouring threads use neighbouring elements. If each thread has a row, a "
                  "chunk or a struct to itself, interleave them: store item 0 of every thread, "
                  "then item 1, and so on.",
              .python =
                  "Let neighbouring threads use neighbouring elements. If thread i has a row a[i, "
                  "k] to itself, give it a column a[k, i], or make the array with order='F'. A "
                  "view such as a[::2] or a.T keeps its gaps: copy it with np.ascontiguousarray."};
  }
}

std::string alignment_remedy(const Advice& advice, const KernelSummary& summary,
                             Language language) {
  if (advice.remedy == Remedy::WidenBlock) {
    const Wording width{.cuda = "blockDim.x", .python = "the first number of its shape"};
    return fmt::format("The thread block is {} wide. Make {} a multiple of 32.",
                       counted(summary.shape.block.x, "thread"), width.in(language));
  }
  if (advice.problem == Problem::ShortRows) {
    return "Make the runs longer, with a wider thread block or tile, and start each at a multiple "
           "of 32 bytes.";
  }
  const Wording padding{.cuda = "pad its rows as cudaMallocPitch does",
                        .python = "pad its last axis to such a length"};
  return fmt::format(
      "If that matters, start at an index that is a multiple of {}: shift the array, or {}.",
      kSectorBytes / std::max(advice.access.lane_bytes, 1U), padding.in(language));
}

Wording scatter_remedy(const advice::AccessEvidence& access) {
  if (access.atomics) {
    return {.cuda =
                "If the targets are few, let each thread block update its own copy in shared "
                "memory, and add that to the global one at the end.",
            .python =
                "If the targets are few, let each thread block update its own copy in a "
                "cuda.shared.array, and add that to the global one at the end."};
  }
  return {.cuda =
              "Sort or group the indices so that the lanes of a warp use nearby addresses, or "
              "stage the part that a thread block needs in shared memory.",
          .python =
              "Sort or group the indices so that the lanes of a warp use nearby addresses, or "
              "stage the part that a thread block needs in a cuda.shared.array."};
}

Wording contention_remedy(const advice::AccessEvidence& access) {
  if (access.is_retry_loop()) {
    return {.cuda =
                "Combine a warp's values first, with warp shuffles, and let one lane do the "
                "atomic. Or use 32-bit integers, whose atomicAdd needs no loop.",
            .python =
                "Combine a warp's values first, with cuda.shfl_down_sync, and let one lane do the "
                "atomic. Or use the dtype int32, whose cuda.atomic.add needs no loop."};
  }
  return {.cuda =
              "Let one thread act for its warp or thread block. For a sum, combine the values "
              "first, with warp shuffles or in shared memory.",
          .python =
              "Let one thread act for its warp or thread block. For a sum, combine the values "
              "first, with cuda.shfl_down_sync or in a cuda.shared.array."};
}

Wording bank_remedy(const Advice& advice) {
  switch (advice.remedy) {
    case Remedy::PadTile:
      if (advice.access.pattern.lanes > 1) {
        return {.cuda =
                    "Pad the rows of the array so that each starts in the bank after those that "
                    "the row before uses, or make blockDim.x 32.",
                .python =
                    "Pad the last axis of the cuda.shared.array so that each row starts in the "
                    "bank after those that the row before uses, or make the thread block 32 wide."};
      }
      return {.cuda =
                  "If the lanes walk down a column, pad each row by one element, as in "
                  "tile[32][33]: every row then starts in another bank.",
              .python =
                  "If the lanes walk down a column, pad each row by one element, as in "
                  "cuda.shared.array((32, 33), float32): every row then starts in another bank."};
    case Remedy::PackElements:
      return {
          "Let neighbouring threads use neighbouring elements, or make the stride an odd number of "
          "elements."};
    default:
      return {
          "Word i lies in bank i % 32. Arrange the data so that a warp's lanes use different "
          "banks, or the very same word, which is a broadcast and costs nothing."};
  }
}

Wording branch_remedy(Remedy remedy) {
  if (remedy == Remedy::Parallelize) {
    return {
        "One lane does most of the kernel's work alone. If that matters, divide it among the "
        "threads."};
  }
  return {
      "Arrange the work so that the 32 neighbouring threads of a warp take the same side: for "
      "example, test a range of indices rather than a remainder, or sort the data by case."};
}

Wording occupancy_remedy(const KernelSummary& summary) {
  switch (summary.residency.value_or(Residency{}).limit) {
    case gpu::OccupancyLimit::Registers:
      if (summary.code != nullptr && summary::spill_of(*summary.code).any()) {
        return {
            "Its registers limit it, and it spills some already, so a cap would cost more. Reduce "
            "its live registers: unroll less, or give a thread less to do."};
      }
      return {.cuda =
                  "Fewer registers would let more thread blocks in, but a cap that makes ptxas "
                  "spill can cost far more. `warpsim sweep --vary maxrregcount=...` shows which "
                  "caps spill, and what each gains.",
              .python =
                  "Fewer registers would let more thread blocks in. A float64 takes two, and a "
                  "literal such as 0.5 is one: write float32(0.5). cuda.jit(max_registers=...) "
                  "sets a cap, but one that makes ptxas spill can cost far more."};
    case gpu::OccupancyLimit::SharedMemory:
      return {.cuda = "Use less shared memory in a thread block, or let more threads share it.",
              .python =
                  "Give each cuda.shared.array a smaller shape or dtype, or let more threads share "
                  "it."};
    default:
      return {
          "An SM holds only so many thread blocks, however small. Use 128 or 256 threads in each."};
  }
}

constexpr Wording kIdleLanes{
    "Give the work to neighbouring threads, and keep the elements that they need side by side."};
constexpr Wording kSparsePhases{
    "Profilers count this among bank conflicts, but padding does not help. Give the work to "
    "neighbouring threads, so that they fill whole phases."};
constexpr Wording kConstantScatter{
    .cuda =
        "Constant memory suits a broadcast, where all lanes read the same value. Keep a table that "
        "each lane indexes by itself in shared or global memory.",
    .python =
        "Constant memory suits a broadcast, where all lanes read the same value. Numba puts "
        "cuda.const.array_like there, and NumPy arrays that a kernel names as globals. Pass a "
        "table that each lane indexes by itself as an argument."};
constexpr Wording kLocalMemory{
    .cuda =
        "Registers cannot be indexed: use indices that the compiler can work out (a fixed loop "
        "with #pragma unroll), or shared memory. A -G build keeps far more in memory.",
    .python =
        "Registers cannot be indexed: give a cuda.local.array or a tuple indices that the compiler "
        "can work out (a short range() with constant bounds), or use a cuda.shared.array. "
        "debug=True keeps far more in memory."};
constexpr Wording kSpill{
    .cuda =
        "Raise or drop a cap from -maxrregcount or __launch_bounds__, if there is one. Or reduce "
        "the live registers, those whose values are still needed: unroll less, give a thread less "
        "to do, or let calls be inlined.",
    .python =
        "Raise or drop cuda.jit's max_registers, if it is given. Or reduce the live registers, "
        "those whose values are still needed: give a thread less to do, and keep to float32, also "
        "in literals such as float32(0.5)."};
constexpr Wording kDivergentLoop{
    "Give neighbouring threads similar amounts of work: sort the items by size, or let a whole "
    "warp share one item."};
constexpr Wording kPartialWarp{
    "Make the thread block's size a multiple of 32, such as 128 or 256."};

}  // namespace

std::string remedy_for(const Advice& advice, const KernelSummary& summary) {
  const Language language = summary.language_at(advice.location);
  switch (advice.problem) {
    case Problem::Stride:
      return stride_remedy(advice.remedy).in(language);
    case Problem::Misalignment:
    case Problem::ShortRows:
      return alignment_remedy(advice, summary, language);
    case Problem::IdleLanes:
      return kIdleLanes.in(language);
    case Problem::Scatter:
      return scatter_remedy(advice.access).in(language);
    case Problem::Contention:
      return contention_remedy(advice.access).in(language);
    case Problem::BankConflict:
      return bank_remedy(advice).in(language);
    case Problem::SparsePhases:
      return kSparsePhases.in(language);
    case Problem::ConstantScatter:
      return kConstantScatter.in(language);
    case Problem::LocalMemory:
      return kLocalMemory.in(language);
    case Problem::Spill:
      return kSpill.in(language);
    case Problem::DivergentBranch:
    case Problem::EarlyExit:
      return branch_remedy(advice.remedy).in(language);
    case Problem::DivergentLoop:
      return kDivergentLoop.in(language);
    case Problem::PartialWarp:
      return kPartialWarp.in(language);
    case Problem::LowOccupancy:
      break;
  }
  return occupancy_remedy(summary).in(language);
}

}  // namespace warpsim::words
