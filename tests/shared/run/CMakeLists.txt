warpsim_tests(run SOURCES records_test.cpp LINK warpsim::run)
