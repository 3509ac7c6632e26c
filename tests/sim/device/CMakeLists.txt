warpsim_tests(device THREADED SOURCES device_test.cpp LINK warpsim::device)
