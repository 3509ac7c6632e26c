// An auditor for the dynamic loader (see rtld-audit(7)) that answers every request for NVIDIA's
// runtime with the simulator's. Unlike LD_LIBRARY_PATH it wins against an RPATH, and unlike
// LD_PRELOAD it leaves AddressSanitizer first in line. What would bypass the simulator is refused
// and noted in the run's folder, so that a run goes the same way with a GPU and without.
#include <fcntl.h>
#include <link.h>
#include <sys/uio.h>
#include <unistd.h>

#include <climits>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "shared/run/folder.h"

namespace {

namespace run_folder = warpsim::run_folder;

// Copies, since a program may overwrite its environment before it loads a library.
char runtime_path[PATH_MAX];
char refusals_path[PATH_MAX];

const char* file_name(const char* path) {
  const char* slash = strrchr(path, '/');
  return slash == nullptr ? path : slash + 1;
}

/// Whether `name` is `stem` alone or with a version, as "libcuda.so.1" is of "libcuda.so".
bool is_version_of(const char* name, const char* stem) {
  const size_t length = strlen(stem);
  return strncmp(name, stem, length) == 0 && (name[length] == '\0' || name[length] == '.');
}

iovec zero_ended(const char* text) { return {const_cast<char*>(text), strlen(text) + 1}; }

void note_refusal(const char* library, const link_map& asker) {
  char program[PATH_MAX] = {};
  const int file = open(refusals_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  if (file < 0) {
    return;
  }
  if (readlink("/proc/self/exe", program, sizeof program - 1) < 0) {
    snprintf(program, sizeof program, "the program");
  }
  // The loader gives the main program no name. One write keeps the entries of processes apart.
  const iovec entry[] = {zero_ended(library),
                         zero_ended(asker.l_name[0] == '\0' ? program : asker.l_name),
                         zero_ended(program)};
  [[maybe_unused]] const ssize_t written = writev(file, entry, sizeof entry / sizeof entry[0]);
  close(file);
}

}  // namespace

extern "C" {

/// Returning 0 makes the loader drop the auditor.
[[gnu::visibility("default")]] unsigned la_version(unsigned version) {
  const char* runtime = getenv(run_folder::kRuntimeVariable);
  const char* folder = getenv(run_folder::kFolderVariable);
  if (runtime == nullptr || folder == nullptr) {
    return 0;
  }
  snprintf(runtime_path, sizeof runtime_path, "%s", runtime);
  snprintf(refusals_path, sizeof refusals_path, "%s/%s", folder, run_folder::kRefusalsFile);
  return version < LAV_CURRENT ? version : LAV_CURRENT;
}

/// Returns the name to look for in place of `name`, or null to find nothing.
[[gnu::visibility("default")]] char* la_objsearch(const char* name, uintptr_t* cookie,
                                                  unsigned flag) {
  const char* library = file_name(name);
  const bool is_runtime = is_version_of(library, "libcudart.so");
  if (flag != LA_SER_ORIG || !(is_runtime || is_version_of(library, "libcuda.so"))) {
    return const_cast<char*>(name);
  }
  if (strcmp(library, "libcudart.so") == 0 || is_version_of(library, file_name(runtime_path))) {
    return runtime_path;
  }
  // A cookie that no auditor has changed is the link map of the file that asks.
  note_refusal(library, *reinterpret_cast<const link_map*>(*cookie));
  return nullptr;
}

}  // extern "C"
