warpsim_tests(launch SOURCES launch_test.cpp LINK warpsim::end_to_end warpsim::launch)
