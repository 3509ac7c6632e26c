// Watches how programs start others. A child whose environment lacks the auditor would find
// NVIDIA's runtime, and nothing else could tell.
#include <dlfcn.h>
#include <link.h>
#include <spawn.h>

#include <climits>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "shared/run/folder.h"
#include "tools/audit/notes.h"

namespace warpsim::audit {
namespace {

using Words = char* const*;

/// The program's own `environ`. The auditor has a C library of its own, and so another.
char*** environment = nullptr;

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
  if (environment != nullptr) {
    look_at(path, words, *environment);
  }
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
  warpsim::audit::environment =
      static_cast<char***>(dlsym(reinterpret_cast<void*>(*cookie), "environ"));
}

/// Returns the address that calls of `name` are to go to.
[[gnu::visibility("default")]] uintptr_t la_symbind64(Elf64_Sym* symbol, unsigned /*index*/,
                                                      uintptr_t* /*caller*/, uintptr_t* /*owner*/,
                                                      unsigned* /*flags*/, const char* name) {
  using namespace warpsim::audit;
  const uintptr_t address = symbol->st_value;
  const auto is = [&](const char* function) { return strcmp(name, function) == 0; };
  // clang-format off
  if (is("execv")) { return replace<0>(address, start_with_own<0>); }
  if (is("execvp")) { return replace<1>(address, start_with_own<1>); }
  if (is("execve")) { return replace<2>(address, start_with_given<2>); }
  if (is("execvpe")) { return replace<3>(address, start_with_given<3>); }
  if (is("posix_spawn")) { return replace<4>(address, spawn<4>); }
  if (is("posix_spawnp")) { return replace<5>(address, spawn<5>); }
  // clang-format on
  return address;
}

}  // extern "C"
