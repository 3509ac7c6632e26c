#include "cuda/measure/module_effects.h"

#include <elf.h>

#include <cstdint>
#include <vector>

#include "shared/binary/elf_file.h"

namespace warpsim::cuda {
namespace {

/// The flag of a __managed__ variable, in its symbol's st_other.
constexpr unsigned kManagedSymbol = 4;
/// The type of .nv.callgraph.
constexpr uint32_t kCallGraphSection = SHT_LOPROC + 1;

/// Two symbols. An entry without a caller heads a list: first comes that of the direct calls, and
/// then those about calls through pointers.
struct CallEntry {
  uint32_t caller;
  uint32_t callee;
};
constexpr uint32_t kDirectCalls = UINT32_MAX;

struct Symbol {
  std::string_view name;
  bool is_managed;
};

std::vector<Symbol> symbols_of(const binary::ElfFile& cubin) {
  std::vector<Symbol> symbols;
  cubin.each_entry<Elf64_Sym>(SHT_SYMTAB, [&](const Elf64_Shdr& table, const Elf64_Sym& symbol) {
    symbols.push_back({cubin.content(cubin.section(table.sh_link)).string_at(symbol.st_name),
                       (symbol.st_other & kManagedSymbol) != 0});
  });
  return symbols;
}

/// Adds all that may call one of `marked`. Where that cannot be told, it is every symbol.
void mark_callers(const binary::ElfFile& cubin, std::vector<bool>& marked) {
  std::vector<CallEntry> calls;
  bool all_direct = true;
  uint32_t list = 0;
  cubin.each_entry<CallEntry>(kCallGraphSection, [&](const Elf64_Shdr&, const CallEntry& entry) {
    if (entry.caller == 0) {
      list = entry.callee;
    } else if (list == kDirectCalls && entry.caller < marked.size() &&
               entry.callee < marked.size()) {
      calls.push_back(entry);
    } else {
      all_direct = false;
    }
  });
  if (calls.empty() || !all_direct) {
    marked.assign(marked.size(), true);
  }
  for (bool grew = true; grew;) {
    grew = false;
    for (const auto& [caller, callee] : calls) {
      if (marked[callee] && !marked[caller]) {
        marked[caller] = true;
        grew = true;
      }
    }
  }
}

}  // namespace

ModuleEffects effects_of(std::string_view cubin) {
  const binary::ElfFile elf(cubin);
  const std::vector<Symbol> symbols = symbols_of(elf);
  ModuleEffects effects;
  std::vector<bool> marked;
  bool any_marked = false;
  for (const auto& [name, is_managed] : symbols) {
    effects.has_managed_variables = effects.has_managed_variables || is_managed;
    marked.push_back(name == "vprintf" || name == "malloc" || name == "free");
    any_marked = any_marked || marked.back();
  }
  if (any_marked) {
    mark_callers(elf, marked);
  }
  for (size_t i = 0; i < symbols.size(); ++i) {
    if (marked[i]) {
      effects.unrepeatable.emplace(symbols[i].name);
    }
  }
  return effects;
}

}  // namespace warpsim::cuda
