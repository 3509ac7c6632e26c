warpsim_tests(cli SOURCES bad_input_test.cpp compare_test.cpp run_test.cpp
  LINK warpsim::end_to_end warpsim::cli)
warpsim_tests(budgets SOURCES budget_test.cpp LINK warpsim::end_to_end)
warpsim_tests(trace SOURCES trace_test.cpp LINK warpsim::end_to_end warpsim::report)
warpsim_tests(gpus SOURCES gpus_test.cpp LINK warpsim::end_to_end)
warpsim_tests(builds SOURCES builds_test.cpp LINK warpsim::end_to_end)
target_compile_definitions(test_builds PRIVATE
  NVCC="${CUDAToolkit_NVCC_EXECUTABLE}" NVIDIA_RUNTIME="$<TARGET_FILE:CUDA::cudart>")
warpsim_tests(timeline SOURCES timeline_test.cpp
  LINK warpsim::end_to_end nlohmann_json::nlohmann_json)
warpsim_tests(survival SOURCES survival_test.cpp LINK warpsim::end_to_end nlohmann_json::nlohmann_json)
warpsim_tests(limits SOURCES limits_test.cpp
  LINK warpsim::end_to_end warpsim::binary warpsim::lower)
