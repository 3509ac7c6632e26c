warpsim_tests(memory SOURCES global_memory_test.cpp LINK warpsim::memory)
