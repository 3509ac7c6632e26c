warpsim_tests(learn SOURCES learn_test.cpp lesson_test.cpp programs_test.cpp LINK warpsim::end_to_end warpsim::report)
