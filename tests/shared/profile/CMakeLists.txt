warpsim_tests(profile SOURCES profile_test.cpp LINK warpsim::profile)
