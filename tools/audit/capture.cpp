#include "tools/audit/capture.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <climits>
#include <cstdio>
#include <cstring>
#include <utility>

#include "tools/audit/dynamic.h"
#include "tools/audit/notes.h"
#include "tools/capture/hook.h"

namespace warpsim::audit {
namespace {

using capture::Binding;

/// Enough for several copies of each library, and each version of a symbol.
constexpr size_t kMostBindings = 128;

Binding bindings[kMostBindings];
std::atomic<size_t> bindings_made = 0;

/// Null if the library is missing. It is opened by the first call, since the loader may be in the
/// middle of its work as a symbol is bound.
capture::Hook hook() {
  static std::atomic<capture::Hook> found = nullptr;
  if (found == nullptr) {
    char path[PATH_MAX];
    beside_runtime(capture::kLibrary, path);
    void* const library = dlmopen(LM_ID_BASE, path, RTLD_NOW | RTLD_LOCAL);
    found = reinterpret_cast<capture::Hook>(
        library != nullptr ? dlsym(library, capture::kHookSymbol) : nullptr);
  }
  return found;
}

template <size_t kNumber>
int stand_in(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f) {
  const uintptr_t arguments[capture::kMostArguments] = {a, b, c, d, e, f};
  const capture::Hook answer = hook();
  return answer != nullptr ? answer(&bindings[kNumber], arguments)
                           : bindings[kNumber].original(a, b, c, d, e, f);
}

template <size_t... kNumbers>
uintptr_t stand_in_for(size_t number, std::index_sequence<kNumbers...> /*all*/) {
  static constexpr capture::Function kStandIns[] = {stand_in<kNumbers>...};
  return reinterpret_cast<uintptr_t>(kStandIns[number]);
}

/// Null for a symbol that is none of those functions.
const char* function_of(const char* symbol) {
  symbol += strspn(symbol, "_");
  for (const char* function : capture::kFunctions) {
    const size_t length = strlen(function);
    if (strncmp(symbol, function, length) == 0 &&
        (symbol[length] == '\0' || symbol[length] == '_')) {
      return function;
    }
  }
  return nullptr;
}

/// The files that were linked with a compiler, and whose pointers to it are not yet bound.
constexpr size_t kMostWaiting = 32;
std::atomic<const link_map*> waiting[kMostWaiting];

void bind_pointers_of(const link_map& file) {
  const auto* const first = table_of<Elf64_Rela>(file, DT_RELA);
  const auto* const symbols = table_of<Elf64_Sym>(file, DT_SYMTAB);
  const size_t count = value_of(file, DT_RELASZ) / sizeof(Elf64_Rela);
  const uintptr_t page_bytes = getpagesize();
  for (const Elf64_Rela* entry = first; entry != first + count; ++entry) {
    const char* const name =
        table_of<char>(file, DT_STRTAB) + symbols[ELF64_R_SYM(entry->r_info)].st_name;
    const uintptr_t place = file.l_addr + entry->r_offset;
    auto& pointer = *reinterpret_cast<uintptr_t*>(place);
    Dl_info target;
    if (function_of(name) != nullptr && dladdr(reinterpret_cast<void*>(pointer), &target) != 0 &&
        is_compiler(file_name(target.dli_fname)) &&
        mprotect(reinterpret_cast<void*>(place - place % page_bytes), page_bytes,
                 PROT_READ | PROT_WRITE) == 0) {
      pointer = bind_compiler(name, pointer, target.dli_fname);
    }
  }
}

}  // namespace

void watch_for_compilers(const link_map& file) {
  if (needs_library(file, is_compiler)) {
    for (auto& place : waiting) {
      if (const link_map* none = nullptr; place.compare_exchange_strong(none, &file)) {
        return;
      }
    }
  }
}

void stop_watching(const link_map& file) {
  for (auto& place : waiting) {
    const link_map* same = &file;
    place.compare_exchange_strong(same, nullptr);
  }
}

void bind_pointers_to_compilers() {
  for (auto& place : waiting) {
    if (const link_map* const file = place.exchange(nullptr)) {
      bind_pointers_of(*file);
    }
  }
}

bool is_compiler(const char* library) {
  return strncmp(library, "libnvrtc", strlen("libnvrtc")) == 0 ||
         strncmp(library, "libnvJitLink", strlen("libnvJitLink")) == 0;
}

uintptr_t bind_compiler(const char* symbol, uintptr_t address, const char* library) {
  const char* const function = function_of(symbol);
  if (function == nullptr) {
    return address;
  }
  const auto original = reinterpret_cast<capture::Function>(address);
  const size_t known = std::min<size_t>(bindings_made, kMostBindings);
  size_t number = 0;
  while (number < known &&
         (bindings[number].original != original || bindings[number].library != library)) {
    ++number;
  }
  if (number == known && (number = bindings_made++) < kMostBindings) {
    bindings[number] = {function, "", original, library};
    snprintf(bindings[number].symbol, sizeof Binding::symbol, "%s", symbol);
  }
  return number < kMostBindings ? stand_in_for(number, std::make_index_sequence<kMostBindings>())
                                : address;
}

}  // namespace warpsim::audit
