warpsim_part(fuzzed_parsers
  SOURCES parsers.cpp
  PRIVATE warpsim::binary warpsim::gpu warpsim::import warpsim::launch warpsim::lower warpsim::page
    warpsim::report warpsim::sweep)

warpsim_tests(fuzz_findings SOURCES findings_test.cpp LINK warpsim::fuzzed_parsers warpsim::shared)

if(WARPSIM_SANITIZE MATCHES "fuzzer")
  add_executable(fuzzer fuzzer.cpp)
  target_link_libraries(fuzzer PRIVATE warpsim::fuzzed_parsers)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
