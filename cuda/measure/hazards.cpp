#include "cuda/measure/hazards.h"

#include <elf.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "cuda/measure/checked.h"
#include "shared/binary/bytes.h"

namespace warpsim::cuda {
namespace {

constexpr std::chrono::seconds kPatience{2};
constexpr std::chrono::microseconds kPollingPeriod{100};
/// The flag of a __managed__ variable, in its symbol's st_other.
constexpr unsigned kManagedSymbol = 4;

template <class Visit>
void for_each_symbol(const binary::Bytes& cubin, const Visit& visit) {
  const auto header = cubin.read<Elf64_Ehdr>(0);
  const auto section = [&](uint64_t index) {
    return cubin.read<Elf64_Shdr>(header.e_shoff + index * sizeof(Elf64_Shdr));
  };
  for (uint64_t index = 0; index < header.e_shnum; ++index) {
    const Elf64_Shdr table = section(index);
    for (uint64_t offset = 0; table.sh_type == SHT_SYMTAB && offset < table.sh_size;
         offset += sizeof(Elf64_Sym)) {
      const auto symbol = cubin.read<Elf64_Sym>(table.sh_offset + offset);
      visit(symbol, cubin.string_at(section(table.sh_link).sh_offset + symbol.st_name));
    }
  }
}

}  // namespace

void Hazards::note_module(std::string_view cubin) {
  std::vector<std::string_view> functions;
  try {
    for_each_symbol({cubin, "a cubin"}, [&](const Elf64_Sym& symbol, std::string_view name) {
      if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC) {
        functions.push_back(name);
      } else if ((symbol.st_other & kManagedSymbol) != 0) {
        note_host_memory();
      }
    });
  } catch (const Error&) {
    note_host_memory();  // Code that cannot be read may do anything.
  }
  if (std::ranges::count(functions, "vprintf") != 0) {
    const std::lock_guard lock(modules_mutex_);
    for (const std::string_view function : functions) {
      may_print_.emplace(function);
    }
  }
}

bool Hazards::can_rehearse(const std::string& mangled_name) {
  const std::lock_guard lock(modules_mutex_);
  return !shares_memory_ && !may_print_.contains(mangled_name);
}

void Hazards::end_capture() {
  int open = captures_;
  while (open > 0 && !captures_.compare_exchange_weak(open, open - 1)) {
  }
}

void Hazards::note_wait(CUcontext context, CUstream stream) {
  const std::lock_guard lock(waits_mutex_);
  if (!capture_is_open()) {
    drop_ended_waits();
  }
  Wait wait{context};
  CHECKED(cuEventCreate, &wait.end, CU_EVENT_DISABLE_TIMING);
  waits_.push_back(wait);
  // This fails only after a fault, which has ended all waiting.
  cuEventRecord(wait.end, stream);
}

void Hazards::drop_ended_waits() {
  std::erase_if(waits_, [](const Wait& wait) {
    if (cuEventQuery(wait.end) == CUDA_ERROR_NOT_READY) {
      return false;
    }
    cuEventDestroy(wait.end);
    return true;
  });
}

bool Hazards::waits_have_ended() {
  const std::lock_guard lock(waits_mutex_);
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  for (drop_ended_waits(); !waits_.empty(); drop_ended_waits()) {
    if (std::ranges::any_of(waits_, &Wait::overdue)) {
      return false;
    }
    std::this_thread::sleep_for(kPollingPeriod);
    waits_.front().overdue = std::chrono::steady_clock::now() > deadline;
  }
  return true;
}

void Hazards::forget(CUcontext context) {
  const std::lock_guard lock(waits_mutex_);
  std::erase_if(waits_, [&](const Wait& wait) { return wait.context == context; });
}

}  // namespace warpsim::cuda
