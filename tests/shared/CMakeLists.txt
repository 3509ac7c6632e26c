warpsim_tests(text SOURCES text_test.cpp LINK warpsim::shared)
