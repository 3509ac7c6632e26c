warpsim_tests(plan SOURCES plan_test.cpp LINK warpsim::plan)
warpsim_tests(launcher SOURCES launcher_test.cpp LINK warpsim::end_to_end)
