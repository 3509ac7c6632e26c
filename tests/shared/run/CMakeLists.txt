warpsim_tests(run THREADED SOURCES records_test.cpp LINK warpsim::run)
