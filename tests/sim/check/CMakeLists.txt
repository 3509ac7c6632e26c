warpsim_tests(check SOURCES check_test.cpp LINK warpsim::end_to_end nlohmann_json::nlohmann_json)
