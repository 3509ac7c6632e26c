warpsim_tests(ptx SOURCES module_test.cpp LINK warpsim::ptx)
