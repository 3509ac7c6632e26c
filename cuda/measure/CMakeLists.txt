set(exports "${CMAKE_CURRENT_BINARY_DIR}/exports.map")
file(CONFIGURE OUTPUT "${exports}" CONTENT "{ global: InitializeInjection; local: *; };\n")

add_library(warpsim_measure MODULE
  cache_flusher.cpp
  checked.cpp
  checkpoint_replay.cpp
  code_catalog.cpp
  counted_launch.cpp
  driver_calls.cpp
  formulas.cpp
  hazards.cpp
  injection.cpp
  kernel_launch.cpp
  module_effects.cpp
  notes.cpp
  range_profiler.cpp
  resources.cpp
  sass_counters.cpp
  session.cpp
  tracer.cpp)
target_include_directories(warpsim_measure SYSTEM PRIVATE
  "${WARPSIM_CUPTI_INCLUDE_DIR}" ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(warpsim_measure PRIVATE
  warpsim::binary warpsim::records
  "${WARPSIM_CUPTI_LIBRARY}" "${WARPSIM_CHECKPOINT_LIBRARY}" CUDA::cuda_driver)
# CUPTI loads further libraries from its folder, and only the older kind of run path serves it too.
# That path leaves out the folder of the driver's stub.
get_filename_component(cupti_folder "${WARPSIM_CUPTI_LIBRARY}" DIRECTORY)
target_link_options(warpsim_measure PRIVATE
  "LINKER:--version-script=${exports}" LINKER:--no-undefined LINKER:-z,nodelete
  LINKER:--disable-new-dtags)
set_target_properties(warpsim_measure PROPERTIES
  BUILD_WITH_INSTALL_RPATH ON
  INSTALL_RPATH "${cupti_folder};$ORIGIN/bundled"
  LIBRARY_OUTPUT_DIRECTORY "${WARPSIM_LIB_DIR}"
  LINK_DEPENDS "${exports}")
