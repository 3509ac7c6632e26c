warpsim_tests(report SOURCES report_test.cpp time_test.cpp
  LINK warpsim::report warpsim::analysis nlohmann_json::nlohmann_json)
warpsim_tests(advice SOURCES advice_test.cpp LINK warpsim::end_to_end)
