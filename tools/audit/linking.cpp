// Gives the shared runtime to a build that names the static one to its linker, as CMake's FindCUDA
// and many Makefiles do. nvcc has no part in such a link.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "shared/run/folder.h"
#include "tools/audit/notes.h"

namespace warpsim::audit {
namespace {

bool ends_with(const char* text, const char* end) {
  return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

/// The part of the name before a dash is that of a toolchain, as in x86_64-linux-gnu-ld.bfd.
bool is_linker(const char* name) {
  if (const char* dash = strrchr(name, '-')) {
    name = dash + 1;
  }
  return strcmp(name, "ld") == 0 || strncmp(name, "ld.", 3) == 0 || strcmp(name, "lld") == 0 ||
         strcmp(name, "mold") == 0;
}

/// `shorter` takes the place of each `longer`. False if there is none.
bool shorten(char* text, const char* longer, const char* shorter) {
  bool any = false;
  for (char* at = strstr(text, longer); at != nullptr; at = strstr(at, longer)) {
    const char* rest = at + strlen(longer);
    memmove(mempcpy(at, shorter, strlen(shorter)), rest, strlen(rest) + 1);
    any = true;
  }
  return any;
}

bool make_shared(char* text) {
  const bool by_name = shorten(text, "-lcudart_static", "-lcudart");
  const bool by_path = shorten(text, "libcudart_static.a", "libcudart.so");
  return by_name || by_path;
}

/// Null if it cannot be read.
char* text_of(const char* path) {
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  struct stat facts {};
  char* text = nullptr;
  if (file >= 0 && fstat(file, &facts) == 0 && S_ISREG(facts.st_mode)) {
    text = static_cast<char*>(calloc(facts.st_size + 1, 1));
    if (text != nullptr && read(file, text, facts.st_size) != facts.st_size) {
      free(text);
      text = nullptr;
    }
  }
  if (file >= 0) {
    close(file);
  }
  return text;
}

/// `word` is @FILE, for more words. The file is the build's, so a changed copy stands in for it.
bool make_shared_in_file(char*& word) {
  char* text = text_of(word + 1);
  const int copy = text != nullptr && make_shared(text) ? memfd_create("words", 0) : -1;
  char* stand_in = nullptr;
  const bool made = copy >= 0 && dprintf(copy, "%s", text) >= 0 &&
                    asprintf(&stand_in, "@/proc/self/fd/%d", copy) >= 0;
  free(text);
  word = made ? stand_in : word;
  return made;
}

[[gnu::constructor]] void adapt_linker(int count, char** words) {
  if (!join_run() || !is_linker(file_name(program_path()))) {
    return;
  }
  bool takes_only_archives = false;
  for (int index = 1; index < count; ++index) {
    char*& word = words[index];
    if (strcmp(word, "-static") == 0 || ends_with(word, "-Bstatic")) {
      takes_only_archives = true;
    } else if (ends_with(word, "-Bdynamic")) {
      takes_only_archives = false;
    } else if (!takes_only_archives &&
               (word[0] == '@' ? make_shared_in_file(word) : make_shared(word))) {
      note(run_folder::kRelinked, "");
    }
  }
}

}  // namespace
}  // namespace warpsim::audit
