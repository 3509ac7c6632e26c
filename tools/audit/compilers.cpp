// Turns a build's call of nvcc, ptxas, gcc, g++ or gfortran into the program that adapts its flags.
// That way it does not matter by which path the build calls it. On a real GPU, the auditor does
// nothing but this for gcc.
#include <dlfcn.h>
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "shared/records/folder.h"
#include "tools/audit/notes.h"

namespace warpsim::audit {
namespace {

/// `name` may have a toolchain before it and a version after, as in x86_64-linux-gnu-g++-12.
bool is_gcc(const char* name) {
  // The adapter's own name is like that of a toolchain's gcc.
  if (strcmp(name, run_folder::kGccAdapterProgram) == 0) {
    return false;
  }
  const char* const drivers[] = {"gcc", "g++", "gfortran"};
  for (const char* driver : drivers) {
    for (const char* at = strstr(name, driver); at != nullptr; at = strstr(at + 1, driver)) {
      const char* rest = at + strlen(driver);
      if ((at == name || at[-1] == '-') && rest[strspn(rest, "-.0123456789")] == '\0') {
        return true;
      }
    }
  }
  return false;
}

/// A ptxas below nvcc is left alone, unless its cubin is all that nvcc is to make.
bool is_for_nvcc_adapter(const char* program) {
  const char* const adapted = getenv(run_folder::kAdaptedVariable);
  if (strcmp(program, "ptxas") == 0) {
    return adapted == nullptr || strcmp(adapted, run_folder::kAdaptedForCubin) == 0;
  }
  return strcmp(program, "nvcc") == 0 && adapted == nullptr;
}

/// `adapter` lies beside this library.
void start_adapter(const char* adapter, char* compiler, int count, char** words) {
  Dl_info library;
  if (dladdr(reinterpret_cast<void*>(start_adapter), &library) == 0) {
    return;
  }
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%.*s%s",
           static_cast<int>(file_name(library.dli_fname) - library.dli_fname), library.dli_fname,
           adapter);
  if (auto** longer = static_cast<char**>(calloc(count + 2, sizeof(char*)))) {
    // NOLINTNEXTLINE(bugprone-bitwise-pointer-cast): it copies an array of them.
    memcpy(longer + 1, words, count * sizeof(char*));
    longer[0] = path;
    longer[1] = strchr(words[0], '/') != nullptr ? words[0] : compiler;
    execv(path, longer);
    free(longer);
  }
}

[[gnu::constructor]] void adapt_compiler(int count, char** words) {
  char program[PATH_MAX] = {};
  if (count < 1 || getenv(run_folder::kFolderVariable) == nullptr ||
      readlink("/proc/self/exe", program, sizeof program - 1) < 0) {
    return;
  }
  const char* name = file_name(program);
  if (is_for_nvcc_adapter(name) && join_run()) {
    start_adapter(run_folder::kAdapterProgram, program, count, words);
  } else if (is_gcc(name) && getenv(run_folder::kAdaptedVariable) == nullptr) {
    start_adapter(run_folder::kGccAdapterProgram, program, count, words);
  }
}

}  // namespace
}  // namespace warpsim::audit
