#include "sim/runtime/mistakes.h"

#include <fmt/core.h>

#include <optional>
#include <string>
#include <utility>

#include "shared/text.h"
#include "sim/runtime/call.h"

namespace warpsim::runtime {
namespace {

[[noreturn]] void refuse(DiagnosticKind kind, std::string_view call, std::string_view reason,
                         std::string remedy, cudaError_t error = cudaErrorInvalidValue) {
  report({.kind = kind,
          .cause = fmt::format("{} did nothing and returned an error: {}.", call, reason),
          .remedy = std::move(remedy)});
  throw Refusal{error, kind != DiagnosticKind::Note};
}

std::optional<memory::Allocation> freed_at(const memory::GlobalMemory& memory, uint64_t address) {
  const std::optional<memory::Allocation> nearest = memory.nearest(address);
  return nearest && nearest->freed && nearest->holds(address, 1) ? nearest : std::nullopt;
}

[[noreturn]] void refuse_to_free(const memory::GlobalMemory& memory, std::string_view call,
                                 uint64_t address, std::string remedy) {
  if (const auto freed = freed_at(memory, address)) {
    refuse(DiagnosticKind::UseAfterFree, call, freed->label + " was already freed",
           "Free each allocation once.");
  }
  const auto live = memory.find(address);
  refuse(DiagnosticKind::InvalidPointer, call,
         live ? fmt::format("it was given byte {} of {}", with_separators(address - live->address),
                            live->label)
              : "its pointer is to no memory that CUDA allocated",
         std::move(remedy));
}

}  // namespace

void refuse_range(const memory::GlobalMemory& memory, Side side, uint64_t address, uint64_t bytes) {
  if (const auto live = memory.find(address)) {
    refuse_overrun(side, *live, address - live->address, bytes);
  }
  if (const auto freed = freed_at(memory, address)) {
    refuse(DiagnosticKind::UseAfterFree, side.call,
           fmt::format("its {} is {}, which was already freed", side.role, freed->label),
           "Free the memory only after its last use.");
  }
  refuse(DiagnosticKind::InvalidPointer, side.call,
         fmt::format("its {} {}", side.role,
                     address == 0 ? "is a null pointer" : "lies in no allocation"),
         "Check that it was allocated, and any offset that was added to the pointer.");
}

void refuse_overrun(Side side, const memory::Allocation& allocation, uint64_t offset,
                    uint64_t bytes) {
  refuse(DiagnosticKind::OutOfBounds, side.call,
         fmt::format("its {} is {}, which has {}, too few for {} from byte {} on", side.role,
                     allocation.label, counted(allocation.bytes, "byte"), counted(bytes, "byte"),
                     with_separators(offset)),
         "Compare the two sizes. Both are in bytes: n * sizeof(float), not n.");
}

void refuse_host_side(Side side) {
  refuse(DiagnosticKind::InvalidPointer, side.call,
         fmt::format("its {} has to be device memory, but is the host's", side.role),
         side.call == "cudaMemset"
             ? "Pass a pointer from cudaMalloc. For the host's memory, use memset."
             : "The order is cudaMemcpy(to, from, bytes, kind). Check that the pointers agree with "
               "the kind, and pass the pointer from cudaMalloc itself, without an &.");
}

void refuse_free(const memory::GlobalMemory& memory, uint64_t address) {
  refuse_to_free(memory, "cudaFree", address,
                 "It takes the very pointer that cudaMalloc or cudaMallocManaged gave. Memory from "
                 "cudaMallocHost goes to cudaFreeHost, and from malloc to free.");
}

void refuse_free_host(const memory::GlobalMemory& memory, uint64_t address) {
  refuse_to_free(memory, "cudaFreeHost", address,
                 "It takes the very pointer that cudaMallocHost or cudaHostAlloc gave. Memory from "
                 "cudaMalloc goes to cudaFree, and from malloc to free.");
}

void refuse_allocation(std::string_view call, uint64_t bytes) {
  refuse(DiagnosticKind::Note, call, "there is no room for " + byte_size(bytes),
         "If that size is not what you meant, look for an int that overflowed or is negative.",
         cudaErrorMemoryAllocation);
}

void refuse_with_note(std::string_view call, std::string_view reason, std::string_view remedy,
                      cudaError_t error) {
  refuse(DiagnosticKind::Note, call, reason, std::string(remedy), error);
}

void refuse_symbol() {
  refuse(DiagnosticKind::InvalidPointer, "A call that takes a symbol",
         "it was given no __device__ or __constant__ variable",
         "Pass the variable itself, without an & and without quotes.", cudaErrorInvalidSymbol);
}

}  // namespace warpsim::runtime
