// The simulator's threads are guests in the user's process.
#pragma once

#include <cstddef>
#include <functional>
#include <thread>

namespace warpsim::device {

/// The thread takes none of the program's signals, and computes in the default floating-point mode
/// whatever the program has set. Threads that it starts inherit all this.
std::thread start_guest_thread(std::function<void()> work);

/// How many of the process's threads are the program's own.
size_t count_program_threads();

}  // namespace warpsim::device
