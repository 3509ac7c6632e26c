// What the auditor knows of the run, and how it leaves notes in the run's folder.
#pragma once

#include <link.h>

namespace warpsim::audit {

/// Reads the environment, which a program may overwrite later. False outside a run.
bool join_run();
char* runtime_path();
/// Writes the path of one of warpsim's files, of up to PATH_MAX bytes.
void beside_runtime(const char* name, char* path);

const char* file_name(const char* path);
/// The running program's path.
const char* program_path();

/// `what` is one of the words in shared/records/folder.h. Without `asker`, the program asked.
void note(const char* what, const char* subject, const link_map* asker = nullptr);

}  // namespace warpsim::audit
