add_executable(warpsim_nvcc assembler.cpp main.cpp)
target_link_libraries(warpsim_nvcc PRIVATE warpsim::capture warpsim::compile warpsim::records fmt::fmt)
set_target_properties(warpsim_nvcc PROPERTIES
  OUTPUT_NAME warpsim-nvcc
  RUNTIME_OUTPUT_DIRECTORY "${WARPSIM_LIB_DIR}")
