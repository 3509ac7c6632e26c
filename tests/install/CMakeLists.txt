warpsim_tests(install SOURCES install_test.cpp LINK warpsim::end_to_end)
target_compile_definitions(test_install PRIVATE
  CMAKE="${CMAKE_COMMAND}" CPACK="${CMAKE_CPACK_COMMAND}" CTEST="${CMAKE_CTEST_COMMAND}"
  BUILD_DIR="${PROJECT_BINARY_DIR}" NVCC="${CUDAToolkit_NVCC_EXECUTABLE}")
