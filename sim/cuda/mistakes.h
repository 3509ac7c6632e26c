// Refuses calls as a GPU does, and also records why. Many programs never look at the error, and
// would only see wrong results.
#pragma once

#include <cstdint>
#include <string_view>

#include "sim/cuda/status.h"
#include "sim/memory/global_memory.h"

namespace warpsim::cuda {

/// One end of a copy or a fill.
struct Side {
  /// The family of calls, such as "cudaMemcpy".
  std::string_view call;
  /// "source" or "destination".
  std::string_view role;
};

/// For `bytes` from `address` that are not all in one live allocation.
[[noreturn]] void refuse_range(const memory::GlobalMemory& memory, Side side, uint64_t address,
                               uint64_t bytes);
/// The same for a call that a GPU lets pass.
void report_range(const memory::GlobalMemory& memory, Side side, uint64_t address, uint64_t bytes);
[[noreturn]] void refuse_overrun(Side side, const memory::Allocation& allocation, uint64_t offset,
                                 uint64_t bytes);
/// For a side that has to be on the device, and is the program's own memory.
[[noreturn]] void refuse_host_side(Side side);
[[noreturn]] void refuse_free(const memory::GlobalMemory& memory, uint64_t address,
                              bool is_being_freed = false);
[[noreturn]] void refuse_free_host(const memory::GlobalMemory& memory, uint64_t address);
[[noreturn]] void refuse_allocation(std::string_view call, uint64_t bytes);
/// For arguments that come in one buffer, of another size than the kernel's parameters.
void report_argument_bytes(const std::string& kernel, uint64_t given, uint64_t taken);
[[noreturn]] void refuse_symbol();
/// For a call or a feature that is not built.
[[noreturn]] void refuse_unsupported(std::string_view what);
/// For a mistake that a program may make on purpose, or cope with: the reason is only a note.
[[noreturn]] void refuse_with_note(std::string_view call, std::string_view reason,
                                   std::string_view remedy, Status status = Status::InvalidValue);

}  // namespace warpsim::cuda
