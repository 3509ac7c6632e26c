// The simulator's threads are guests in the user's process.
#pragma once

#include <functional>
#include <thread>

namespace warpsim::device {

/// The thread takes none of the program's signals, and computes in the default floating-point mode
/// whatever the program has set. Threads that it starts inherit all this.
std::thread start_guest_thread(std::function<void()> work);

}  // namespace warpsim::device
