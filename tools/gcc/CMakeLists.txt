add_executable(warpsim_gcc main.cpp)
target_link_libraries(warpsim_gcc PRIVATE warpsim::compile warpsim::records fmt::fmt)
set_target_properties(warpsim_gcc PROPERTIES
  OUTPUT_NAME warpsim-gcc
  RUNTIME_OUTPUT_DIRECTORY "${WARPSIM_LIB_DIR}")
