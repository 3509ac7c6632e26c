warpsim_tests(report SOURCES report_test.cpp LINK warpsim::report warpsim::analysis)
warpsim_tests(advice SOURCES advice_test.cpp LINK warpsim::end_to_end)
