#include "sim/cuda/mistakes.h"

#include <fmt/core.h>

#include <optional>
#include <string>
#include <utility>

#include "shared/support/text.h"
#include "sim/cuda/call_site.h"
#include "sim/cuda/caller.h"
#include "sim/cuda/process.h"

namespace warpsim::cuda {
namespace {

struct Mistake {
  DiagnosticKind kind;
  std::string reason;
  std::string remedy;
};

[[noreturn]] void refuse(std::string_view call, Mistake mistake,
                         Status status = Status::InvalidValue) {
  report({.kind = mistake.kind,
          .cause = fmt::format("{} did nothing and returned an error: {}.", call_name(call),
                               mistake.reason),
          .remedy = in_callers_words(std::move(mistake.remedy)),
          .location = call_site()});
  throw Refusal{status, mistake.kind != DiagnosticKind::Note};
}

std::optional<memory::Allocation> freed_at(const memory::GlobalMemory& memory, uint64_t address) {
  const std::optional<memory::Allocation> nearest = memory.nearest(address);
  return nearest && nearest->freed && nearest->holds(address, 1) ? nearest : std::nullopt;
}

Mistake second_free(const memory::Allocation& freed) {
  return {DiagnosticKind::UseAfterFree, freed.label + " was already freed",
          "Free each allocation once."};
}

Mistake wrong_free(const memory::GlobalMemory& memory, uint64_t address, std::string remedy) {
  if (const auto freed = freed_at(memory, address)) {
    return second_free(*freed);
  }
  const auto live = memory.find(address);
  return {DiagnosticKind::InvalidPointer,
          live ? fmt::format("it was given byte {} of {}", with_separators(address - live->address),
                             live->label)
               : "its pointer is to no memory that CUDA allocated",
          std::move(remedy)};
}

Mistake overrun(Side side, const memory::Allocation& allocation, uint64_t offset, uint64_t bytes) {
  return {DiagnosticKind::OutOfBounds,
          fmt::format("its {} is {}, which has {}, too few for {} from byte {} on", side.role,
                      allocation.label, counted(allocation.bytes, "byte"), counted(bytes, "byte"),
                      with_separators(offset)),
          "Compare the two sizes. Both are in bytes: n * sizeof(float), not n."};
}

Mistake wrong_range(const memory::GlobalMemory& memory, Side side, uint64_t address,
                    uint64_t bytes) {
  if (const auto live = memory.find(address)) {
    return overrun(side, *live, address - live->address, bytes);
  }
  if (const auto freed = freed_at(memory, address)) {
    return {DiagnosticKind::UseAfterFree,
            fmt::format("its {} is {}, which was already freed", side.role, freed->label),
            "Free the memory only after its last use."};
  }
  return {DiagnosticKind::InvalidPointer,
          fmt::format("its {} {}", side.role,
                      address == 0 ? "is a null pointer" : "lies in no allocation"),
          "Check that it was allocated, and any offset that was added to the pointer."};
}

}  // namespace

void refuse_range(const memory::GlobalMemory& memory, Side side, uint64_t address, uint64_t bytes) {
  refuse(side.call, wrong_range(memory, side, address, bytes));
}

void report_range(const memory::GlobalMemory& memory, Side side, uint64_t address, uint64_t bytes) {
  const Mistake mistake = wrong_range(memory, side, address, bytes);
  report({.kind = mistake.kind,
          .cause = fmt::format("{} succeeded, as it does on a GPU, but {}.", call_name(side.call),
                               mistake.reason),
          .remedy = mistake.remedy,
          .location = call_site()});
}

void refuse_overrun(Side side, const memory::Allocation& allocation, uint64_t offset,
                    uint64_t bytes) {
  refuse(side.call, overrun(side, allocation, offset, bytes));
}

void refuse_host_side(Side side) {
  refuse(
      side.call,
      {DiagnosticKind::InvalidPointer,
       fmt::format("its {} has to be device memory, but is the host's", side.role),
       side.call == "cudaMemset"
           ? "Pass a pointer from cudaMalloc. For the host's memory, use memset."
           : "The order is cudaMemcpy(to, from, bytes, kind). Check that the pointers agree with "
             "the kind, and pass the pointer from cudaMalloc itself, without an &."});
}

void refuse_free(const memory::GlobalMemory& memory, uint64_t address, bool is_being_freed) {
  const std::optional<memory::Allocation> live = memory.find(address);
  refuse(
      "cudaFree",
      is_being_freed && live
          ? second_free(*live)
          : wrong_free(
                memory, address,
                "It takes the very pointer that cudaMalloc or cudaMallocManaged gave. Memory from "
                "cudaMallocHost goes to cudaFreeHost, and from malloc to free."));
}

void refuse_free_host(const memory::GlobalMemory& memory, uint64_t address) {
  refuse(
      "cudaFreeHost",
      wrong_free(memory, address,
                 "It takes the very pointer that cudaMallocHost or cudaHostAlloc gave. Memory from "
                 "cudaMalloc goes to cudaFree, and from malloc to free."));
}

void refuse_allocation(std::string_view call, uint64_t bytes) {
  refuse_with_note(
      call, "there is no room for " + byte_size(bytes),
      "If that size is not what you meant, look for an int that overflowed or is negative.",
      Status::OutOfMemory);
}

void refuse_with_note(std::string_view call, std::string_view reason, std::string_view remedy,
                      Status status) {
  refuse(call, {DiagnosticKind::Note, std::string(reason), std::string(remedy)}, status);
}

void report_argument_bytes(const std::string& kernel, uint64_t given, uint64_t taken) {
  report({.kind = DiagnosticKind::IllegalLaunch,
          .cause = fmt::format("The launch gives {} of arguments, but the kernel takes {}.",
                               counted(given, "byte"), with_separators(taken)),
          .remedy = "Give each parameter a value of its very type. In PyCUDA, an int takes a "
                    "numpy.int32 and a float a numpy.float32.",
          .location = call_site(),
          .kernel = kernel});
}

void refuse_symbol() {
  refuse("A call that takes a symbol",
         {DiagnosticKind::InvalidPointer, "it was given no __device__ or __constant__ variable",
          "Pass the variable itself, without an & and without quotes."},
         Status::InvalidSymbol);
}

void refuse_unsupported(std::string_view what) {
  throw Error({.kind = DiagnosticKind::Unsupported,
               .cause = "warpsim does not support " + std::string(what) + ".",
               .remedy = "Do without it, or run this program on a real GPU.",
               .location = call_site()});
}

}  // namespace warpsim::cuda
