// Remembers the errors that calls returned, until the program shows that it has looked at them: by
// asking for the last error, or for an error's name or text. Safe from many threads.
#pragma once

#include <vector>

#include "shared/diagnostic.h"
#include "sim/runtime/declarations.h"

namespace warpsim::runtime {

/// `function` is a literal: the call's name, or that of a function that several calls share.
void note_returned(cudaError_t error, const char* function);
void note_seen(cudaError_t error);
/// Takes back one that an inner call returned, and that the program never gets.
void note_withheld(cudaError_t error);

/// A finding for each that is still unseen.
std::vector<Diagnostic> unseen_errors();

}  // namespace warpsim::runtime
