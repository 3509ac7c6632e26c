// Watches how programs start others. A child whose environment lacks the auditor would find
// NVIDIA's runtime, and nothing else could tell.
#include <alloca.h>
#include <dlfcn.h>
#include <link.h>
#include <spawn.h>
#include <unistd.h>

#include <climits>
#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "shared/records/folder.h"
#include "tools/audit/capture.h"
#include "tools/audit/mappings.h"
#include "tools/audit/notes.h"

namespace warpsim::audit {
namespace {

using Words = char* const*;

/// The program's own `environ`. The auditor has a C library of its own, and so another.
char*** environment = nullptr;
/// The program's own too, so that they set its `errno` and search its PATH.
decltype(&execve) start_at_path = execve;
decltype(&execvpe) start_on_path = execvpe;

Words own_variables() { return environment != nullptr ? *environment : environ; }

bool has(Words variables, const char* name, const char* part) {
  const size_t length = strlen(name);
  for (; variables != nullptr && *variables != nullptr; ++variables) {
    if (strncmp(*variables, name, length) == 0 && (*variables)[length] == '=' &&
        strstr(*variables + length, part) != nullptr) {
      return true;
    }
  }
  return false;
}

/// A relative path would mean nothing outside this process's folder.
void note_word(const char* word) {
  char path[PATH_MAX];
  note(run_folder::kUnwatched,
       strchr(word, '/') != nullptr && realpath(word, path) != nullptr ? path : word);
}

void look_at(const char* path, Words words, Words variables) {
  if (has(variables, "LD_AUDIT", WARPSIM_AUDIT_LIBRARY) &&
      has(variables, run_folder::kFolderVariable, "") &&
      has(variables, run_folder::kRuntimeVariable, "")) {
    return;
  }
  note_word(path);
  for (; words != nullptr && *words != nullptr; ++words) {
    note_word(*words);
  }
}

/// Each stands in for one function of the C library, by its number.
template <int>
uintptr_t original = 0;

template <int kNumber>
int start_with_own(const char* path, Words words) {
  look_at(path, words, own_variables());
  return reinterpret_cast<decltype(&start_with_own<kNumber>)>(original<kNumber>)(path, words);
}

template <int kNumber>
int start_with_given(const char* path, Words words, Words variables) {
  look_at(path, words, variables);
  return reinterpret_cast<decltype(&start_with_given<kNumber>)>(original<kNumber>)(path, words,
                                                                                   variables);
}

template <int kNumber>
int spawn(pid_t* child, const char* path, const posix_spawn_file_actions_t* actions,
          const posix_spawnattr_t* attributes, Words words, Words variables) {
  look_at(path, words, variables);
  return reinterpret_cast<decltype(&posix_spawn)>(original<kNumber>)(child, path, actions,
                                                                     attributes, words, variables);
}

/// system and popen, which start their shell without a call that could be watched.
template <int kNumber, class Result, class... More>
Result start_shell(const char* line, More... more) {
  if (line != nullptr) {
    look_at(line, nullptr, own_variables());
  }
  return reinterpret_cast<Result (*)(const char*, More...)>(original<kNumber>)(line, more...);
}

/// execl, execlp and execle. It may run between vfork and exec, so it keeps off the heap.
template <bool kSearches, bool kHasVariables>
int start_with_list(const char* path, char* first, ...) {
  va_list list;
  va_start(list, first);
  size_t count = 1;
  for (const char* word = first; word != nullptr; word = va_arg(list, char*)) {
    ++count;
  }
  const Words variables = kHasVariables ? va_arg(list, Words) : own_variables();
  va_end(list);

  auto** words = static_cast<char**>(alloca(count * sizeof(char*)));
  words[0] = first;
  va_start(list, first);
  for (size_t index = 1; index < count; ++index) {
    words[index] = va_arg(list, char*);
  }
  va_end(list);
  look_at(path, words, variables);
  return (kSearches ? start_on_path : start_at_path)(path, words, variables);
}

template <int kNumber>
int start_open_file(int file, Words words, Words variables) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "/proc/self/fd/%d", file);
  look_at(path, words, variables);
  return reinterpret_cast<decltype(&fexecve)>(original<kNumber>)(file, words, variables);
}

template <class Symbol>
void find_in(void* program, const char* name, Symbol& symbol) {
  if (void* found = dlsym(program, name)) {
    symbol = reinterpret_cast<Symbol>(found);
  }
}

template <int kNumber, class Function>
uintptr_t replace(uintptr_t address, Function* stand_in) {
  original<kNumber> = address;
  return reinterpret_cast<uintptr_t>(stand_in);
}

}  // namespace
}  // namespace warpsim::audit

extern "C" {

/// The cookie is the program's link map, which serves dlsym as a handle.
[[gnu::visibility("default")]] void la_preinit(uintptr_t* cookie) {
  using namespace warpsim::audit;
  void* program = reinterpret_cast<void*>(*cookie);
  find_in(program, "environ", environment);
  find_in(program, "execve", start_at_path);
  find_in(program, "execvpe", start_on_path);
  bind_pointers_to_compilers();
}

/// Returns the address that calls of `name` are to go to.
[[gnu::visibility("default")]] uintptr_t la_symbind64(Elf64_Sym* symbol, unsigned /*index*/,
                                                      uintptr_t* /*caller*/, uintptr_t* owner,
                                                      unsigned* flags, const char* name) {
  using namespace warpsim::audit;
  // A program uses what it has opened by looking a symbol up.
  if ((*flags & LA_SYMB_DLSYM) != 0) {
    bind_pointers_to_compilers();
  }
  const uintptr_t address = symbol->st_value;
  const auto is = [&](const char* function) { return strcmp(name, function) == 0; };
  // clang-format off
  if (is("execv")) { return replace<0>(address, start_with_own<0>); }
  if (is("execvp")) { return replace<1>(address, start_with_own<1>); }
  if (is("execve")) { return replace<2>(address, start_with_given<2>); }
  if (is("execvpe")) { return replace<3>(address, start_with_given<3>); }
  if (is("posix_spawn")) { return replace<4>(address, spawn<4>); }
  if (is("posix_spawnp")) { return replace<5>(address, spawn<5>); }
  if (is("system")) { return replace<6, int(const char*)>(address, start_shell<6, int>); }
  if (is("popen")) { return replace<7, FILE*(const char*, const char*)>(address, start_shell<7, FILE*>); }
  if (is("fexecve")) { return replace<8>(address, start_open_file<8>); }
  if (is("execl")) { return reinterpret_cast<uintptr_t>(start_with_list<false, false>); }
  if (is("execlp")) { return reinterpret_cast<uintptr_t>(start_with_list<true, false>); }
  if (is("execle")) { return reinterpret_cast<uintptr_t>(start_with_list<false, true>); }
  // clang-format on
  const uintptr_t bound = bind_compiler(name, address, reinterpret_cast<link_map*>(*owner)->l_name);
  return with_separate_arrays(name, bound, (*flags & LA_SYMB_DLSYM) != 0);
}

}  // extern "C"
