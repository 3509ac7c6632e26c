warpsim_tests(model SOURCES caches_test.cpp program_test.cpp LINK warpsim::model warpsim::end_to_end)
