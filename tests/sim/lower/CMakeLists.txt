warpsim_tests(lower SOURCES flow_test.cpp lower_test.cpp LINK warpsim::lower)
