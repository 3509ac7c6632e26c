#include "tools/audit/notes.h"

#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "shared/records/folder.h"

namespace warpsim::audit {
namespace {

char runtime[PATH_MAX];
char notes_path[PATH_MAX];
char program[PATH_MAX];

iovec zero_ended(const char* text) { return {const_cast<char*>(text), strlen(text) + 1}; }

}  // namespace

bool join_run() {
  const char* library = getenv(run_folder::kRuntimeVariable);
  const char* folder = getenv(run_folder::kFolderVariable);
  if (library == nullptr || folder == nullptr) {
    return false;
  }
  snprintf(runtime, sizeof runtime, "%s", library);
  snprintf(notes_path, sizeof notes_path, "%s/%s", folder, run_folder::kRefusalsFile);
  if (readlink("/proc/self/exe", program, sizeof program - 1) < 0) {
    snprintf(program, sizeof program, "the program");
  }
  return true;
}

char* runtime_path() { return runtime; }

const char* file_name(const char* path) {
  const char* slash = strrchr(path, '/');
  return slash == nullptr ? path : slash + 1;
}

void beside_runtime(const char* name, char* path) {
  snprintf(path, PATH_MAX, "%.*s%s", static_cast<int>(file_name(runtime) - runtime), runtime, name);
}

const char* program_path() { return program; }

void note(const char* what, const char* subject, const link_map* asker) {
  const int file = open(notes_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  if (file < 0) {
    return;
  }
  // The loader gives the main program no name. One write keeps the entries of processes apart.
  const iovec entry[] = {
      zero_ended(what), zero_ended(subject),
      zero_ended(asker == nullptr || asker->l_name[0] == '\0' ? program : asker->l_name),
      zero_ended(program)};
  [[maybe_unused]] const ssize_t written = writev(file, entry, sizeof entry / sizeof entry[0]);
  close(file);
}

}  // namespace warpsim::audit
