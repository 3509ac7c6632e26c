#include "sim/cuda/host_access.h"

#include <atomic>
#include <csignal>

#include "shared/support/text.h"
#include "sim/cuda/call_site.h"
#include "sim/cuda/process.h"

namespace warpsim::cuda {
namespace {

const memory::GlobalMemory* watched = nullptr;
struct sigaction previous;
std::atomic<bool> explained = false;

std::string place_in(const memory::Allocation& allocation, uint64_t address) {
  const std::string what = allocation.label + " of " + byte_size(allocation.bytes) +
                           (allocation.freed ? ", which was already freed" : "");
  if (address < allocation.address) {
    return counted(allocation.address - address, "byte") + " before " + what;
  }
  return "at byte " + with_separators(address - allocation.address) + " of " + what;
}

Diagnostic host_access_diagnostic(const memory::GlobalMemory& memory, uint64_t address) {
  std::optional<memory::Allocation> allocation = memory.find(address);
  if (!allocation) {
    allocation = memory.nearest(address);
  }
  return {.kind = DiagnosticKind::HostAccess,
          .cause = "Host code touched device memory" +
                   (allocation ? ", " + place_in(*allocation, address) : "") +
                   ". Only kernels can use such a pointer, so this crashes with a real GPU too.",
          .remedy =
              "Copy the data with cudaMemcpy, or allocate it with cudaMallocManaged. Release "
              "device memory with cudaFree, not with free or delete.",
          .location = compiled_call_site()};
}

void pass_on(int signal, siginfo_t* info, void* machine_state) {
  const bool is_fault = info->si_code > 0;
  if (previous.sa_handler == SIG_IGN && !is_fault) {
    return;
  }
  const bool handled = previous.sa_handler != SIG_DFL && previous.sa_handler != SIG_IGN;
  if (!handled || (previous.sa_flags & SA_RESETHAND) != 0) {
    std::signal(signal, SIG_DFL);
  }
  if (!handled) {
    std::raise(signal);
  } else if ((previous.sa_flags & SA_SIGINFO) != 0) {
    previous.sa_sigaction(signal, info, machine_state);
  } else {
    previous.sa_handler(signal);
  }
}

// Reporting allocates and locks. That is sound for this one fault: it interrupts the code that used
// a device pointer, which the allocator and the simulator never do while they hold a lock.
void on_fault(int signal, siginfo_t* info, void* machine_state) {
  const auto address = reinterpret_cast<uint64_t>(info->si_addr);
  if (info->si_code > 0 && watched->in_device_range(address) && !explained && !is_forked()) {
    report(host_access_diagnostic(*watched, address));
    explained = true;
  }
  pass_on(signal, info, machine_state);
}

}  // namespace

void explain_host_accesses(const memory::GlobalMemory& memory) {
  watched = &memory;
  sigaction(SIGSEGV, nullptr, &previous);
  struct sigaction action = previous;
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO | (previous.sa_flags & (SA_ONSTACK | SA_NODEFER | SA_RESTART));
  sigaction(SIGSEGV, &action, nullptr);
}

}  // namespace warpsim::cuda
