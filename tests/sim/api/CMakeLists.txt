# One program holds every scene, and is linked against NVIDIA's runtime as a user's would be. It has
# only PTX, so that its resources have to come from ptxas.
set(scenes "${CMAKE_CURRENT_BINARY_DIR}/scenes")
add_custom_command(OUTPUT "${scenes}"
  COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" -std=c++17 -lineinfo -cudart shared
          -gencode arch=compute_80,code=compute_80 "-L${CUDAToolkit_LIBRARY_DIR}"
          "${CMAKE_CURRENT_SOURCE_DIR}/scenes.cu" -o "${scenes}" -lpthread -ldl
  DEPENDS scenes.cu
  VERBATIM)
add_custom_target(runtime_scenes DEPENDS "${scenes}")

warpsim_tests(runtime
  SOURCES runtime_test.cpp
  LINK warpsim::records
  NEEDS runtime_scenes warpsim_cudart)
# In conda's layout, the folder that CMake finds has only a link to nvcc.
file(REAL_PATH "${CUDAToolkit_NVCC_EXECUTABLE}" nvcc)
cmake_path(REPLACE_FILENAME nvcc ptxas OUTPUT_VARIABLE ptxas)
target_compile_definitions(test_runtime PRIVATE
  SCENES="${scenes}"
  RUNTIME="$<TARGET_FILE:warpsim_cudart>"
  RUNTIME_DIR="${WARPSIM_LIB_DIR}"
  NVIDIA_RUNTIME="${CUDA_cudart_LIBRARY}"
  NM="${CMAKE_NM}"
  PTXAS="${ptxas}")

warpsim_tests(driver SOURCES driver_test.cpp LINK warpsim::end_to_end)
target_compile_definitions(test_driver PRIVATE
  NVCC="${CUDAToolkit_NVCC_EXECUTABLE}"
  RUNTIME="$<TARGET_FILE:warpsim_cudart>"
  NM="${CMAKE_NM}"
  PTXAS="${ptxas}"
  $<$<TARGET_EXISTS:CUDA::nvrtc>:HAS_NVRTC>)
