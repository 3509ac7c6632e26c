#include "shared/gpu/launch_check.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "shared/gpu/occupancy.h"
#include "shared/support/text.h"

namespace warpsim::gpu {
namespace {

using Verdict = std::optional<IllegalLaunch>;

/// "24 more than the 1,000".
std::string excess(uint64_t asked, uint64_t limit) {
  return fmt::format("{} more than the {}", with_separators(asked - limit), with_separators(limit));
}

uint64_t left_of(uint64_t whole, uint64_t taken) { return whole - std::min(whole, taken); }

bool is_empty(Dim3 extent) { return extent.x == 0 || extent.y == 0 || extent.z == 0; }

Verdict check_not_empty(const LaunchShape& shape) {
  if (is_empty(shape.grid)) {
    return illegal(LaunchLimit::EmptyShape,
                   fmt::format("The grid is {}, so it has no blocks; each dimension must be at "
                               "least 1.",
                               extent_text(shape.grid)),
                   "Round the number of blocks up, as in (n + block - 1) / block, and skip the "
                   "launch when there is no work.");
  }
  if (is_empty(shape.block)) {
    return illegal(LaunchLimit::EmptyShape,
                   fmt::format("The block is {}, so it has no threads; each dimension must be at "
                               "least 1.",
                               extent_text(shape.block)),
                   "Give the block some threads, such as 256.");
  }
  return std::nullopt;
}

/// Says which dimension of `extent` exceeds its limit, if any does.
std::optional<std::string> oversize_dimension(const Gpu& gpu, std::string_view what,
                                              std::string_view unit, Dim3 extent, Dim3 limit) {
  struct Axis {
    char name;
    uint32_t size;
    uint32_t limit;
  };
  const std::array axes = {Axis{'x', extent.x, limit.x}, Axis{'y', extent.y, limit.y},
                           Axis{'z', extent.z, limit.z}};
  for (const Axis& axis : axes) {
    if (axis.size > axis.limit) {
      return fmt::format("The {} has {} in {}, {} that the {} allows.", what,
                         counted(axis.size, unit), axis.name, excess(axis.size, axis.limit),
                         gpu.label);
    }
  }
  return std::nullopt;
}

Verdict check_block(const Gpu& gpu, Dim3 block, Language language) {
  const Wording order{.cuda = "<<<blocks, threads in a block>>>",
                      .python = "kernel[blocks, threads in a block]"};
  const std::string remedy =
      fmt::format("Use smaller blocks and more of them. The order is {}.", order.in(language));
  const Architecture& architecture = gpu.architecture;
  if (auto cause = oversize_dimension(gpu, "block", "thread", block, architecture.max_block)) {
    return illegal(LaunchLimit::BlockDimension, std::move(*cause), remedy);
  }
  if (block.volume() > architecture.max_threads_per_block) {
    return illegal(
        LaunchLimit::BlockThreads,
        fmt::format("A block of {} has {}, {} that the {} allows.", extent_text(block),
                    counted(block.volume(), "thread"),
                    excess(block.volume(), architecture.max_threads_per_block), gpu.label),
        remedy);
  }
  return std::nullopt;
}

Verdict check_grid(const Gpu& gpu, Dim3 grid) {
  if (auto cause = oversize_dimension(gpu, "grid", "block", grid, gpu.architecture.max_grid)) {
    return illegal(LaunchLimit::GridDimension, std::move(*cause),
                   fmt::format("Put the long side of the grid in x, which holds {}, or let each "
                               "thread loop over several elements.",
                               counted(gpu.architecture.max_grid.x, "block")));
  }
  return std::nullopt;
}

Verdict check_launch_bounds(Dim3 block, const KernelDemand& kernel) {
  if (kernel.required_block && block != *kernel.required_block) {
    return illegal(LaunchLimit::LaunchBounds,
                   fmt::format("The block is {}, but the kernel was compiled for exactly {}.",
                               extent_text(block), extent_text(*kernel.required_block)),
                   "Launch it with the block that it was compiled for.");
  }
  if (kernel.max_threads_per_block && block.volume() > *kernel.max_threads_per_block) {
    return illegal(LaunchLimit::LaunchBounds,
                   fmt::format("The block has {}, {} that the kernel's __launch_bounds__ allow.",
                               counted(block.volume(), "thread"),
                               excess(block.volume(), *kernel.max_threads_per_block)),
                   "Use smaller blocks, or raise the first number in __launch_bounds__.");
  }
  return std::nullopt;
}

Verdict check_registers(const Gpu& gpu, Dim3 block, const KernelDemand& kernel, Language language) {
  const uint32_t most = max_threads_with_registers(gpu.architecture, kernel.registers_per_thread);
  if (block.volume() <= most) {
    return std::nullopt;
  }
  const std::string cap = language == Language::Python
                              ? "cuda.jit(max_registers=...)"
                              : fmt::format("__launch_bounds__({})", block.volume());
  return illegal(
      LaunchLimit::Registers,
      fmt::format("The block has {}, {} that fit in the {}'s {} when each thread needs {}.",
                  counted(block.volume(), "thread"), excess(block.volume(), most), gpu.label,
                  counted(gpu.architecture.max_registers_per_block, "register"),
                  kernel.registers_per_thread),
      fmt::format("Use smaller blocks, or declare the kernel with {} so that the compiler uses "
                  "fewer registers.",
                  cap));
}

std::string shared_memory_remedy(const Gpu& gpu, uint64_t dynamic_bytes, uint64_t static_bytes) {
  const uint32_t opt_in = gpu.architecture.max_shared_bytes_per_block_opt_in;
  if (dynamic_bytes <= left_of(opt_in, static_bytes)) {
    return fmt::format(
        "Opt in before the launch, with cudaFuncSetAttribute(kernel, "
        "cudaFuncAttributeMaxDynamicSharedMemorySize, {}).",
        dynamic_bytes);
  }
  return fmt::format(
      "Use less, for example with smaller tiles: even a kernel that opts in gets at most {} a "
      "block on the {}.",
      counted(opt_in, "byte"), gpu.label);
}

Verdict check_shared_memory(const Gpu& gpu, uint64_t dynamic_bytes, const KernelDemand& kernel) {
  const uint64_t static_bytes = kernel.static_shared_bytes;
  const uint32_t opt_in = gpu.architecture.max_shared_bytes_per_block_opt_in;
  if (static_bytes > opt_in) {
    return illegal(
        LaunchLimit::SharedMemory,
        fmt::format("The kernel declares {} of shared memory, {} that the {} allows.",
                    counted(static_bytes, "byte"), excess(static_bytes, opt_in), gpu.label),
        "Make its __shared__ arrays smaller.");
  }
  const uint64_t most = max_dynamic_shared_bytes(gpu.architecture, kernel);
  if (dynamic_bytes <= most) {
    return std::nullopt;
  }
  std::string allowance = "that a block gets by default";
  if (kernel.max_dynamic_shared_bytes) {
    allowance = "that the kernel has opted in to";
  } else if (static_bytes != 0) {
    allowance += fmt::format(" beside the kernel's {} of static shared memory",
                             counted(static_bytes, "byte"));
  }
  return illegal(
      LaunchLimit::SharedMemory,
      fmt::format("The launch asks for {} of dynamic shared memory, {} {}.",
                  counted(dynamic_bytes, "byte"), excess(dynamic_bytes, most), allowance),
      shared_memory_remedy(gpu, dynamic_bytes, static_bytes));
}

}  // namespace

IllegalLaunch illegal(LaunchLimit limit, std::string cause, std::string remedy) {
  return {limit,
          {.kind = DiagnosticKind::IllegalLaunch,
           .cause = std::move(cause),
           .remedy = std::move(remedy)}};
}

std::optional<IllegalLaunch> check_launch(const Gpu& gpu, const LaunchShape& shape,
                                          const KernelDemand& kernel, Language language) {
  const std::array verdicts = {check_not_empty(shape),
                               check_block(gpu, shape.block, language),
                               check_grid(gpu, shape.grid),
                               check_launch_bounds(shape.block, kernel),
                               check_registers(gpu, shape.block, kernel, language),
                               check_shared_memory(gpu, shape.dynamic_shared_bytes, kernel)};
  for (const Verdict& verdict : verdicts) {
    if (verdict) {
      return verdict;
    }
  }
  return std::nullopt;
}

uint32_t max_threads_per_block(const Architecture& architecture, const KernelDemand& kernel) {
  uint64_t most = max_threads_with_registers(architecture, kernel.registers_per_thread);
  most = std::min(most, kernel.max_threads_per_block.value_or(most));
  if (kernel.required_block) {
    most = std::min(most, kernel.required_block->volume());
  }
  return static_cast<uint32_t>(most);
}

uint64_t max_dynamic_shared_bytes(const Architecture& architecture, const KernelDemand& kernel) {
  const uint64_t static_bytes = kernel.static_shared_bytes;
  const uint64_t by_default = left_of(architecture.max_shared_bytes_per_block, static_bytes);
  return std::min(kernel.max_dynamic_shared_bytes.value_or(by_default),
                  left_of(architecture.max_shared_bytes_per_block_opt_in, static_bytes));
}

}  // namespace warpsim::gpu
