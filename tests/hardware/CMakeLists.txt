warpsim_tests(hardware SOURCES hardware_test.cpp LINK warpsim::end_to_end)
target_compile_definitions(test_hardware PRIVATE
  CUDA_MAJOR="${CUDAToolkit_VERSION_MAJOR}" CUDA_MINOR="${CUDAToolkit_VERSION_MINOR}")
warpsim_tests(kernels SOURCES kernels_test.cpp LINK warpsim::end_to_end)
warpsim_tests(timing SOURCES timing_test.cpp LINK warpsim::calibrate warpsim::end_to_end)
