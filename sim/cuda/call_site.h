// The line of the user's source that made the call which is running, from the stack and the
// program's debug information, or from the Python script that it runs.
#pragma once

#include "shared/support/diagnostic.h"

namespace warpsim::cuda {

/// The innermost line that is not in a library's header. Not known if the program has none.
SourceLocation call_site();
/// Never a script's, so it does not enter the interpreter.
SourceLocation compiled_call_site();
/// For what only `check` needs the line of. It costs a few microseconds.
SourceLocation call_site_if_checked();

/// While it lives, the call site is the one that returns to `address`, if that is the user's. A
/// launch by <<< >>> reaches the runtime through stubs that carry the kernel's own line.
class CallSiteHint {
 public:
  explicit CallSiteHint(const void* address);
  ~CallSiteHint();
};

}  // namespace warpsim::cuda
