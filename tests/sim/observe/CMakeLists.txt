warpsim_tests(observe SOURCES counters_test.cpp tracer_test.cpp LINK warpsim::observe)
