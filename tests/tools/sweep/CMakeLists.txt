warpsim_tests(sweep SOURCES command_test.cpp sweep_test.cpp
  LINK warpsim::end_to_end warpsim::report warpsim::sweep)
