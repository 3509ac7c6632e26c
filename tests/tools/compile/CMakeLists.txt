warpsim_tests(compile SOURCES compile_test.cpp LINK warpsim::compile)
