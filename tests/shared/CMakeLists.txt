warpsim_tests(text SOURCES expression_test.cpp text_test.cpp LINK warpsim::shared)
