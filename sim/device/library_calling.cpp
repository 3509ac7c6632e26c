// A device's part in a library call: finding and checking its memory, timing and recording it.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "shared/support/text.h"
#include "sim/check/checker.h"
#include "sim/device/device.h"
#include "sim/model/transfer_time.h"

namespace warpsim::device {
namespace {

/// Of a pipe's peak, a library's large product reaches about this share.
constexpr double kShareOfPeak = 0.8;
constexpr double kFlopsPerMultiplyAdd = 2;
/// A call with little to do takes about as long as so many empty kernels.
constexpr double kStartsPerCall = 3;

double flops_per_ns(const gpu::Gpu& gpu, Pipe pipe) {
  const gpu::Rates& rates = gpu.rates;
  const double fp32 = kShareOfPeak * kFlopsPerMultiplyAdd * rates.fp32_lanes;
  // The tensor cores of the A100 and of Hopper multiply doubles at twice the rate of the SM's pipe.
  const bool has_double_tensors = gpu.architecture.number() == 80 || gpu.architecture.major == 9;
  const double fp64 =
      (has_double_tensors ? 2 : kShareOfPeak) * kFlopsPerMultiplyAdd * rates.fp64_lanes;
  // The tensor cores' rate is one that a kernel has reached, and no peak.
  const std::array per_cycle = {fp32, fp64, std::max(fp32, rates.tensor_flops),
                                std::max(fp32, rates.tensor_flops / 2),
                                std::max(fp32, rates.tensor_flops * 2)};
  return per_cycle[static_cast<size_t>(pipe)] * gpu.sm_count * gpu.cycles_per_ns();
}

struct BadRange {
  Diagnostic finding;
  /// A GPU does not notice an access that stays near an allocation.
  bool faults = false;
};

BadRange explain(const memory::GlobalMemory& memory, const std::string& call,
                 const LibraryRange& range) {
  constexpr std::array kVerbs = {"uses", "reads", "writes", "writes"};
  const std::string what =
      fmt::format("{} {} {}", call, kVerbs[static_cast<size_t>(range.use)], range.name);
  const uint64_t bytes = (range.rows - 1) * range.pitch + range.row_bytes;
  if (const auto live = memory.find(range.address)) {
    return {{.kind = DiagnosticKind::OutOfBounds,
             .cause = fmt::format("{} beyond its end: it takes {} from byte {} of {}, which has "
                                  "{}. The call was left out.",
                                  what, counted(bytes, "byte"),
                                  with_separators(range.address - live->address), live->label,
                                  with_separators(live->bytes)),
             .remedy = "Compare the sizes, leading dimensions and strides with the allocation."},
            !memory.find(range.address + bytes - 1) && !memory.nearest(range.address + bytes - 1)};
  }
  const auto nearest = memory.nearest(range.address);
  if (nearest && nearest->freed && nearest->holds(range.address, 1)) {
    return {{.kind = DiagnosticKind::UseAfterFree,
             .cause = fmt::format("{} in {}, which was already freed. The call was left out.", what,
                                  nearest->label),
             .remedy = "Free the memory only after its last use."}};
  }
  return {{.kind = DiagnosticKind::InvalidPointer,
           .cause = fmt::format("{}, which {}.", what,
                                range.address == 0 ? "is a null pointer"
                                                   : "lies in no memory that the GPU can reach"),
           .remedy = "Pass a pointer from cudaMalloc. A batch's array of pointers has to be in "
                     "device memory too, as do scalars in the device's pointer mode."},
          !nearest};
}

class MemoryThrough final : public LibraryMemory {
 public:
  using Access = std::function<std::byte*(const LibraryRange&)>;

  explicit MemoryThrough(Access access) : access_(std::move(access)) {}

  std::byte* access(const LibraryRange& range) override {
    return range.row_bytes == 0 || range.rows == 0 ? nullptr : access_(range);
  }

 private:
  Access access_;
};

Extent extent_of(const LibraryRange& range) {
  const bool is_dense = range.pitch == range.row_bytes;
  uint64_t bytes = 0;
  return is_dense && !__builtin_mul_overflow(range.row_bytes, range.rows, &bytes)
             ? Extent{bytes}
             : Extent{range.row_bytes, range.pitch == 0 ? 1 : range.rows};
}

}  // namespace

Cost Device::run(const LibraryCall& call, Dispatch& dispatch, NestedCommands& /*nested*/) {
  LibraryCallRecord record{.name = call.name,
                           .flops = static_cast<uint64_t>(call.flops),
                           .device = number_,
                           .stream = dispatch.stream};
  const check::Work work{dispatch.order, dispatch.stream, "the call of " + call.name, call.call};
  MemoryThrough memory([&](const LibraryRange& range) {
    const Extent extent = extent_of(range);
    const std::optional<Region> region = locate(memory_, {range.address, range.pitch}, extent);
    if (!region || region->pageable()) {
      throw explain(memory_, call.name, range);
    }
    if (range.use == Use::Span) {
      return region->host;
    }
    record.read_bytes += range.use != Use::Write ? extent.bytes() : 0;
    if (range.use == Use::Read) {
      check_transfer(work, {}, *region, extent);
    } else {
      record.written_bytes += extent.bytes();
      check_transfer(work, *region, {}, extent);
      mark_written(*region, extent);
    }
    return region->host;
  });
  try {
    call.compute(memory);
  } catch (BadRange& bad) {
    bad.finding.location = call.call;
    recorder_.add(bad.finding);
    if (bad.faults) {
      set_sticky_error(exec::Ending::IllegalAddress);
    }
  }

  const double memory_ns = model::dram_ns(gpu_, static_cast<double>(record.read_bytes),
                                          static_cast<double>(record.written_bytes));
  const Cost cost = Cost::of(std::max(memory_ns, call.flops / flops_per_ns(gpu_, call.pipe)),
                             kStartsPerCall * gpu_.rates.kernel_start_ns);
  if (settings_.estimates_time()) {
    record.time = TimeSpan{dispatch.start_ns, cost.total_ns};
  }
  recorder_.add(record);
  return cost;
}

}  // namespace warpsim::device
