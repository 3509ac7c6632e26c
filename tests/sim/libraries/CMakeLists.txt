# What the libraries compute is held against a GPU's answers in tests/hardware.
if(TARGET warpsim_cublas)
  warpsim_tests(libraries SOURCES library_calls_test.cpp LINK warpsim::end_to_end)
  target_compile_definitions(test_libraries PRIVATE
    INCLUDES="$<JOIN:${CUDAToolkit_INCLUDE_DIRS}, -I>")
endif()
