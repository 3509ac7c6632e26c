add_library(numeric_forms STATIC forms.cpp samples.cpp)
target_link_libraries(numeric_forms PUBLIC warpsim::numeric)

# Built on request, since running it takes a GPU: see record.cpp.
add_executable(record_arithmetic EXCLUDE_FROM_ALL record.cpp form_kernel.cpp)
target_link_libraries(record_arithmetic PRIVATE numeric_forms CUDA::cuda_driver fmt::fmt)

warpsim_tests(numeric SOURCES lane_function_test.cpp LINK numeric_forms warpsim::lower)
target_compile_definitions(test_numeric PRIVATE
  RECORDING_PATH="${CMAKE_CURRENT_SOURCE_DIR}/recording.txt")
