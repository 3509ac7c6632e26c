# The tests read what this toolkit's nvcc makes.
function(warpsim_fat_binary name)
  add_custom_command(OUTPUT ${name}.fatbin
    COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" -fatbin ${ARGN}
            "${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu" -o ${name}.fatbin
    DEPENDS kernels.cu
    VERBATIM)
endfunction()

warpsim_fat_binary(plain --no-compress
  -gencode arch=compute_80,code=[compute_80,sm_80,sm_90]
  -gencode arch=compute_90a,code=compute_90a)
warpsim_fat_binary(compressed -Xfatbin -compress-all
  -gencode arch=compute_80,code=[compute_80,sm_90])

warpsim_tests(binary
  SOURCES binary_test.cpp compressed.fatbin plain.fatbin
  LINK warpsim::binary PkgConfig::lz4 PkgConfig::zstd)
target_compile_definitions(test_binary PRIVATE FAT_BINARY_DIR="${CMAKE_CURRENT_BINARY_DIR}")
