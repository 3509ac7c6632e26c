warpsim_part(device
  SOURCES
    device.cpp
    happens_before.cpp
    heap.cpp
    kernel.cpp
    launch_estimate.cpp
    launching.cpp
    library_calling.cpp
    machine_code.cpp
    memory_advice.cpp
    module.cpp
    nested_commands.cpp
    observation.cpp
    sampling.cpp
    scheduler.cpp
    timing.cpp
    toolkit.cpp
    transfer.cpp
    transferring.cpp
  PUBLIC
    warpsim::support warpsim::binary warpsim::gpu warpsim::profile warpsim::records
    warpsim::check warpsim::exec warpsim::jit warpsim::listing warpsim::memory warpsim::model warpsim::observe
    warpsim::ptx
  PRIVATE warpsim::lower Threads::Threads)
