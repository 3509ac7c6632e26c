warpsim_tests(report SOURCES report_test.cpp LINK warpsim::report warpsim::analysis)
