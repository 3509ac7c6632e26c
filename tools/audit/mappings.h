// gcc's libgomp packs all arrays of a directive into one allocation, where an index past the end of
// one lands in the next. For `check`, this gives each an allocation of its own.
#pragma once

#include <link.h>

#include <cstdint>

namespace warpsim::audit {

/// Whether the file is libgomp or its plug-in, in a run that checks. Its bindings then have to be
/// watched.
bool watch_mappings_of(link_map& file);

/// The address that calls of `name` are to go to, in place of `address`.
uintptr_t with_separate_arrays(const char* name, uintptr_t address, bool is_dlsym);

}  // namespace warpsim::audit
