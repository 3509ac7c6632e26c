warpsim_part(capture
  SOURCES sources.cpp
  PUBLIC warpsim::binary
  PRIVATE warpsim::records)

# The auditor opens this library when a program first calls NVRTC or nvJitLink.
add_library(warpsim_compilers MODULE calls.cpp nvjitlink.cpp nvrtc.cpp)
target_link_libraries(warpsim_compilers PRIVATE warpsim::capture ${CMAKE_DL_LIBS})
target_link_options(warpsim_compilers PRIVATE LINKER:--no-undefined LINKER:--exclude-libs,ALL)
set_target_properties(warpsim_compilers PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${WARPSIM_LIB_DIR}")
