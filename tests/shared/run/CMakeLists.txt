warpsim_tests(run THREADED SOURCES records_test.cpp LINK warpsim::run)
# The recorder starts a thread after a fork, which ThreadSanitizer would otherwise refuse.
set_tests_properties(run PROPERTIES ENVIRONMENT TSAN_OPTIONS=die_after_fork=0)
