warpsim_tests(support THREADED
  SOURCES expression_test.cpp host_threads_test.cpp language_test.cpp text_test.cpp waiting_test.cpp
  LINK warpsim::support)
