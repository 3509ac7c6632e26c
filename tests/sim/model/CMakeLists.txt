warpsim_tests(caches SOURCES caches_test.cpp LINK warpsim::model)
warpsim_tests(model SOURCES program_test.cpp LINK warpsim::model warpsim::end_to_end)
