#include "sim/cuda/call_site.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <unistd.h>
#include <unwind.h>

#include <cstdlib>
#include <filesystem>
#include <memory>
#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include "shared/support/library_paths.h"
#include "sim/cuda/process.h"
#include "sim/cuda/script_line.h"

namespace warpsim::cuda {
namespace {

thread_local uintptr_t hinted_return = 0;

/// libdw's own search would also ask a debuginfod server, and so keep the program waiting.
int no_separate_debug_file(Dwfl_Module* /*module*/, void** /*data*/, const char* /*name*/,
                           Dwarf_Addr /*base*/, const char* /*file*/, const char* /*link*/,
                           GElf_Word /*checksum*/, char** /*found*/) {
  return -1;
}

constexpr Dwfl_Callbacks kCallbacks{.find_elf = dwfl_linux_proc_find_elf,
                                    .find_debuginfo = no_separate_debug_file};

using Scopes = std::unique_ptr<Dwarf_Die, decltype(&std::free)>;

Dwarf_Word number_of(Dwarf_Die& scope, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  dwarf_formudata(dwarf_attr(&scope, name, &attribute), &value);
  return value;
}

SourceLocation location_in(Dwarf_Die& unit, const char* file, Dwarf_Word line) {
  Dwarf_Attribute attribute;
  const char* const folder = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
  if (file == nullptr) {
    return {};
  }
  return {*file == '/' || folder == nullptr ? file : std::string(folder) + '/' + file,
          static_cast<uint32_t>(line)};
}

/// The line at `address`, then those into which it was inlined.
std::vector<SourceLocation> lines_at(Dwarf_Die& unit, Dwarf_Addr address) {
  int number = 0;
  Dwarf_Line* const line = dwarf_getsrc_die(&unit, address);
  dwarf_lineno(line, &number);
  std::vector lines = {location_in(unit, dwarf_linesrc(line, nullptr, nullptr), number)};

  Dwarf_Files* files = nullptr;
  Dwarf_Die* found = nullptr;
  if (dwarf_getsrcfiles(&unit, &files, nullptr) != 0 ||
      dwarf_getscopes(&unit, address, &found) <= 0) {
    return lines;
  }
  const Scopes innermost(found, std::free);
  const int count = dwarf_getscopes_die(innermost.get(), &found);
  const Scopes scopes(count > 0 ? found : nullptr, std::free);
  for (Dwarf_Die& scope : std::span(scopes.get(), std::max(count, 0))) {
    if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine) {
      const char* file = dwarf_filesrc(files, number_of(scope, DW_AT_call_file), nullptr, nullptr);
      lines.push_back(location_in(unit, file, number_of(scope, DW_AT_call_line)));
    }
  }
  return lines;
}

class Lines {
 public:
  /// Outlives static destruction.
  static Lines& instance() {
    static auto* const lines = new Lines;
    return *lines;
  }

  /// The user's line at an instruction, if it has one.
  const SourceLocation& at(uintptr_t address) {
    const std::lock_guard lock(mutex_);
    const auto [entry, is_new] = known_.try_emplace(address);
    if (is_new) {
      entry->second = find(address);
    }
    return entry->second;
  }

 private:
  Dwfl_Module* module_at(uintptr_t address) {
    if (dwfl_addrmodule(process_, address) == nullptr) {
      dwfl_report_begin(process_);
      dwfl_linux_proc_report(process_, getpid());
      dwfl_report_end(process_, nullptr, nullptr);
    }
    return dwfl_addrmodule(process_, address);
  }

  SourceLocation find(uintptr_t address) {
    Dwfl_Module* const module = module_at(address);
    Dwarf_Addr bias = 0;
    Dwarf_Die* const unit = module == module_at(reinterpret_cast<uintptr_t>(&kCallbacks))
                                ? nullptr
                                : dwfl_module_addrdie(module, address, &bias);
    if (unit != nullptr) {
      for (const SourceLocation& line : lines_at(*unit, address - bias)) {
        const bool is_generated = line.file.find(".cudafe1.") != std::string::npos;
        if (line.known() && !is_generated &&
            !is_library_path(line.file, settings().toolkit_includes)) {
          return line;
        }
      }
    }
    return {};
  }

  std::mutex mutex_;
  Dwfl* process_ = dwfl_begin(&kCallbacks);
  std::unordered_map<uintptr_t, SourceLocation> known_;
};

_Unwind_Reason_Code look_at_frame(_Unwind_Context* frame, void* result) {
  int was_interrupted = 0;
  const uintptr_t next = _Unwind_GetIPInfo(frame, &was_interrupted);
  auto& site = *static_cast<SourceLocation*>(result);
  site = Lines::instance().at(was_interrupted != 0 ? next : next - 1);
  return site.known() ? _URC_END_OF_STACK : _URC_NO_REASON;
}

}  // namespace

SourceLocation compiled_call_site() {
  SourceLocation site;
  if (hinted_return != 0) {
    site = Lines::instance().at(hinted_return - 1);
  }
  if (!site.known()) {
    _Unwind_Backtrace(look_at_frame, &site);
  }
  return site;
}

// The sources of Python itself and of a package's extension are where those were built.
SourceLocation call_site() {
  const SourceLocation compiled = compiled_call_site();
  const SourceLocation script = script_line();
  std::error_code ignored;
  const bool is_scripts = script.known() && (!std::filesystem::exists(compiled.file, ignored) ||
                                             is_installed_python_path(compiled.file));
  return is_scripts ? script : compiled;
}

SourceLocation call_site_if_checked() { return settings().checks ? call_site() : SourceLocation{}; }

CallSiteHint::CallSiteHint(const void* address) {
  hinted_return = reinterpret_cast<uintptr_t>(address);
}

CallSiteHint::~CallSiteHint() { hinted_return = 0; }

}  // namespace warpsim::cuda
