include(ToolkitTables.cmake)

set(soname "libcudart.so.${CUDAToolkit_VERSION_MAJOR}")
set(exports "${CMAKE_CURRENT_BINARY_DIR}/exports.map")
file(CONFIGURE OUTPUT "${exports}" CONTENT "${soname} { global: cu*; __cuda*; local: *; };\n")

add_library(warpsim_cudart SHARED
  call.cpp
  context.cpp
  device_side.cpp
  graph.cpp
  graphs.cpp
  host_access.cpp
  mistakes.cpp
  nodes.cpp
  plans.cpp
  registry.cpp
  unseen_errors.cpp
  unsupported.cpp
  api/devices.cpp
  api/driver.cpp
  api/errors.cpp
  api/events.cpp
  api/functions.cpp
  api/graph_building.cpp
  api/graph_nodes.cpp
  api/graph_running.cpp
  api/launches.cpp
  api/managed.cpp
  api/memory.cpp
  api/per_thread.cpp
  api/pools.cpp
  api/properties.cpp
  api/registration.cpp
  api/streams.cpp
  api/textures.cpp
  api/transfers.cpp
  "${CMAKE_CURRENT_BINARY_DIR}/error_texts.inc")
target_include_directories(warpsim_cudart PRIVATE "${PROJECT_BINARY_DIR}")
target_include_directories(warpsim_cudart SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(warpsim_cudart PRIVATE warpsim::device Threads::Threads ${CMAKE_DL_LIBS})
# Its threads and its signal handler outlive a dlclose, so the library has to stay.
target_link_options(warpsim_cudart PRIVATE
  "LINKER:--version-script=${exports}" LINKER:--no-undefined LINKER:-z,nodelete LINKER:-Bsymbolic)
set_target_properties(warpsim_cudart PROPERTIES
  OUTPUT_NAME cudart
  SUFFIX ".so.${CUDAToolkit_VERSION_MAJOR}"
  LIBRARY_OUTPUT_DIRECTORY "${WARPSIM_LIB_DIR}"
  LINK_DEPENDS "${exports}")
