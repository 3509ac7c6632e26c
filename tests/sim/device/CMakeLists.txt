warpsim_tests(device SOURCES device_test.cpp LINK warpsim::device)
