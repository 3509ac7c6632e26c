warpsim_tests(page SOURCES flow_test.cpp LINK warpsim::page)
include(browser.cmake)
